// Graph drawing: its forces against a plain sum, and the drawings that they lead to.
#include "studies/graph_layout/layout.hpp"

#include <Eigen/Geometry>
#include <cmath>
#include <random>

#include "studies/graph_layout/relaxation.hpp"
#include "tests/support/support.hpp"

namespace springtide::layout {
namespace {

// Adds a component whose node k is joined to each of `earlier(k)`.
template <class Earlier>
void add_component(Graph& graph, std::uint32_t nodes, Earlier earlier) {
    const auto first = std::uint32_t(graph.names.size());
    graph.names.resize(first + nodes);
    for (std::uint32_t node = 1; node < nodes; ++node) {
        for (const std::uint32_t other : earlier(node))
            graph.edges.push_back({first + other, first + node});
    }
}

void add_grid(Graph& graph, std::uint32_t side) {
    add_component(graph, side * side, [&](std::uint32_t node) {
        std::vector<std::uint32_t> others;
        if (node % side > 0) others.push_back(node - 1);
        if (node >= side) others.push_back(node - side);
        return others;
    });
}

void add_star(Graph& graph, std::uint32_t nodes) {
    add_component(graph, nodes, [](std::uint32_t) { return std::array{0U}; });
}

// A mesh, a hub and a pair, with uneven charges and stiffnesses, all over each other at random.
struct Tangle {
    Tangle(std::uint32_t side, int dimensions) {
        Graph graph;
        add_grid(graph, side);
        add_star(graph, 5 * side);
        add_star(graph, 2);
        level = finest_level(graph).level;
        std::mt19937 random(7);
        std::uniform_real_distribution<float> uniform(0.5, 2);
        points.assign(level.size(), Eigen::Vector3d::Zero());
        for (std::uint32_t node = 0; node < level.size(); ++node) {
            level.charges[node] = uniform(random);
            for (int axis = 0; axis < dimensions; ++axis) points[node][axis] = uniform(random);
            for (std::uint32_t k = level.firsts[node]; k < level.firsts[node + 1]; ++k)
                level.links[k].stiffness = float(1 + (node + level.links[k].node) % 3);
        }
        repulsions = balance(level, dimensions, points);
    }

    // From the formulas of docs/layout.md, over all pairs.
    [[nodiscard]] Points plain_forces(bool with_springs = true) const {
        Points forces(points.size(), Eigen::Vector3d::Zero());
        for (std::size_t part = 0; part < repulsions.size(); ++part) {
            const Repulsion& law = repulsions[part];
            for (std::uint32_t a = level.components[part]; a < level.components[part + 1]; ++a) {
                const double charge = level.charges[a];
                for (std::uint32_t b = level.components[part]; b < level.components[part + 1];
                     ++b) {
                    const Eigen::Vector3d away = points[a] - points[b];
                    const double s = away.squaredNorm() + law.softening;
                    forces[a] +=
                        charge * level.charges[b] * (law.far / s + law.near / (s * s)) * away;
                }
                for (const Link& link :
                     with_springs ? level.links_of(a) : std::span<const Link>()) {
                    const Eigen::Vector3d towards = points[link.node] - points[a];
                    const double rest =
                        (std::sqrt(charge) + std::sqrt(double(level.charges[link.node]))) / 4;
                    forces[a] += link.stiffness * (towards.norm() - rest) * towards.normalized();
                }
            }
        }
        return forces;
    }

    // The error of a device's forces in the L2 norm, over the size of the repulsion, which is the
    // smaller part. They are taken after a step, at the positions that the device then holds.
    template <class Real>
    double error_on(const Engine& engine, const RelaxationOptions& options) {
        const Kernels<Real> kernels{*engine.device()};
        Relaxation<Real> relaxation(kernels, level, points, repulsions, options);
        relaxation.settle(1);
        points = relaxation.points();
        const Points found = relaxation.forces();
        const Points expected = plain_forces();
        const Points repulsion = plain_forces(false);
        double error = 0;
        double size = 0;
        for (std::size_t node = 0; node < found.size(); ++node) {
            error += (found[node] - expected[node]).squaredNorm();
            size += repulsion[node].squaredNorm();
        }
        return std::sqrt(error / size);
    }

    Level level;
    Points points;
    std::vector<Repulsion> repulsions;
};

constexpr double every_pair = 1e9;  // an opening at which no cluster acts as a point

class Drawing : public OnTarget {};

TEST_P(Drawing, ForcesEqualAPlainSumOverAllPairs) {
    for (const Engine& one : every_engine()) {
        for (const int dimensions : {2, 3}) {
            SCOPED_TRACE(describe(one));
            Tangle tangle(17, dimensions);
            const RelaxationOptions options{dimensions, strategy_of(one), every_pair};
            // A few hundred roundings.
            if (one.precision() == Precision::single) {
                EXPECT_LT(tangle.error_on<float>(one, options), 2e-5);
            } else {
                EXPECT_LT(tangle.error_on<double>(one, options), 1e-13);
            }
        }
    }
}

TEST_P(Drawing, TheFarFieldIsCloseAndGetsCloserAsItOpens) {
    for (const int dimensions : {2, 3}) {
        const auto error_at = [&](double opening) {
            return Tangle(45, dimensions)
                .error_on<float>(engine(), {dimensions, Accumulate::gather, opening});
        };
        // A cluster's error falls as the square of the distance, from a few percent at one radius.
        const double usual = error_at(RelaxationOptions().opening);
        EXPECT_LT(usual, 0.03);
        EXPECT_LT(error_at(4), usual / 4);
    }
}

TEST_P(Drawing, EveryKernelRunsOnASmallGraph) {
    EXPECT_LT(Tangle(7, 3).error_on<float>(engine(), {3, Accumulate::gather, every_pair}), 2e-5);
}

TEST_P(Drawing, AGridOfSeveralLevelsHasNoFold) {
    constexpr std::uint32_t side = 72;
    Graph graph;
    add_grid(graph, side);
    const Layout layout(graph, 2, 1);
    EXPECT_GT(layout.levels(), 1);
    const Points points = layout.draw(engine());
    // Every corner of every cell turns the same way.
    int turns = 0;
    for (std::uint32_t node = 0; node < side * (side - 1); ++node) {
        if (node % side == side - 1) continue;
        const std::array cell{node, node + 1, node + side + 1, node + side};
        for (std::size_t k = 0; k < 4; ++k) {
            const Eigen::Vector3d& corner = points[cell[k]];
            turns +=
                (points[cell[(k + 1) % 4]] - corner).cross(points[cell[(k + 3) % 4]] - corner).z() >
                        0
                    ? 1
                    : -1;
        }
    }
    EXPECT_EQ(std::abs(turns), 4 * (side - 1) * (side - 1));
}

TEST_P(Drawing, TheSameSeedGivesTheSameBits) {
    Graph graph;
    add_grid(graph, 9);
    add_star(graph, 70);
    for (const Accumulate strategy : strategies_of(engine().device()->info(), Precision::single)) {
        if (!repeatable(strategy)) continue;
        const auto draw = [&](std::uint32_t seed) {
            return Layout(graph, 3, seed).draw(engine().with(strategy));
        };
        const Points first = draw(1);
        EXPECT_TRUE(draw(1) == first) << name_of(strategy);
        EXPECT_FALSE(draw(2) == first) << name_of(strategy);
    }
}

TEST_P(Drawing, ComponentsLieSideBySideInACompactBlock) {
    Graph graph;
    std::vector<std::size_t> firsts{0};
    for (const std::uint32_t nodes : {1, 2, 300, 3, 1, 40, 5, 17, 1, 2, 16, 33}) {
        add_star(graph, nodes);
        firsts.push_back(graph.names.size());
    }
    const Layout layout(graph, 2, 1);
    EXPECT_EQ(layout.components(), firsts.size() - 1);
    const Points points = layout.draw(engine());
    std::vector<Eigen::AlignedBox2d> boxes(layout.components());
    Eigen::AlignedBox2d whole;
    for (std::size_t part = 0; part < boxes.size(); ++part) {
        for (std::size_t node = firsts[part]; node < firsts[part + 1]; ++node)
            boxes[part].extend(points[node].head<2>());
        for (std::size_t other = 0; other < part; ++other)
            EXPECT_GE(boxes[part].exteriorDistance(boxes[other]), 1);
        whole.extend(boxes[part]);
    }
    EXPECT_LT(whole.volume(), 3 * double(points.size()));
}

RUN_ON(Drawing, backends());

TEST(Coarsening, AStarShrinksAsFastAsAMeshAndSmallComponentsDropOut) {
    Graph graph;
    add_star(graph, 6400);
    add_grid(graph, 80);
    add_grid(graph, 5);
    Random random(1);
    const Coarsening coarse = coarsen(finest_level(graph).level, random);
    ASSERT_EQ(coarse.level.component_count(), 2);
    EXPECT_NEAR(coarse.level.components[1], 1600, 1);
    // Pairing by lot leaves about a tenth of a mesh single, twice over.
    EXPECT_LT(coarse.level.size() - coarse.level.components[1], 6400 / 3);
    EXPECT_EQ(std::ranges::count(coarse.parents, no_node), 25);
}

}  // namespace
}  // namespace springtide::layout
