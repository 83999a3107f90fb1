#include "studies/graph_layout/sketch.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

namespace springtide::layout {
namespace {

constexpr Eigen::Index most_pivots = 16;
constexpr Eigen::Index block_rows = 256;

// A column for each pivot, and a row for each node of a component.
using Hops = Eigen::Matrix<std::uint32_t, Eigen::Dynamic, Eigen::Dynamic>;

// Breadth first. `hops` starts full of no_node, and counts nodes from `first`.
void count_hops(const Level& level, std::uint32_t first, std::uint32_t from, std::uint32_t* hops,
                std::vector<std::uint32_t>& queue) {
    queue.assign(1, from);
    hops[from] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const std::uint32_t further = hops[queue[next]] + 1;
        for (const Link& link : level.links_of(first + queue[next])) {
            if (hops[link.node - first] != no_node) continue;
            hops[link.node - first] = further;
            queue.push_back(link.node - first);
        }
    }
}

void sketch_component(const Level& level, std::uint32_t first, int dimensions, Random& random,
                      std::span<Eigen::Vector3d> points) {
    const auto nodes = Eigen::Index(points.size());
    const Eigen::Index count = std::min(nodes, most_pivots);
    Hops hops = Hops::Constant(nodes, count, no_node);
    Eigen::VectorX<std::uint32_t> nearest = hops.col(0);
    std::vector<std::uint32_t> queue;
    // Each pivot is the node furthest from those before it.
    auto next = Eigen::Index(random.next() * double(nodes));
    for (auto column : hops.colwise()) {
        count_hops(level, first, std::uint32_t(next), column.data(), queue);
        nearest = nearest.cwiseMin(column);
        nearest.maxCoeff(&next);
    }

    // Centring the squared distances both ways turns them into inner products. The largest
    // components are taken a block of nodes at a time, to spare the memory.
    const Eigen::RowVectorXd means = hops.cast<double>().cwiseAbs2().colwise().mean();
    const auto for_each_block = [&](auto use) {
        for (Eigen::Index row = 0; row < nodes; row += block_rows) {
            Eigen::MatrixXd block =
                hops.middleRows(row, std::min(block_rows, nodes - row)).cast<double>().cwiseAbs2();
            block.rowwise() -= means;
            block.colwise() -= block.rowwise().mean().eval();
            use(row, block);
        }
    };
    Eigen::MatrixXd overlaps = Eigen::MatrixXd::Zero(count, count);
    for_each_block([&](Eigen::Index, const Eigen::MatrixXd& block) {
        overlaps += block.transpose().lazyProduct(block);
    });

    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(overlaps);
    Eigen::MatrixXd projection = Eigen::MatrixXd::Zero(count, 3);
    for (int axis = 0; axis < std::min<Eigen::Index>(dimensions, count); ++axis)
        projection.col(axis) = solver.eigenvectors().col(count - 1 - axis);
    for_each_block([&](Eigen::Index row, const Eigen::MatrixXd& block) {
        for (Eigen::Index k = 0; k < block.rows(); ++k)
            points[row + k] = block.row(k).lazyProduct(projection);
    });
}

}  // namespace

Points sketch(const Level& level, int dimensions, Random& random) {
    Points points(level.size(), Eigen::Vector3d::Zero());
    for (std::size_t component = 0; component < level.component_count(); ++component) {
        const std::uint32_t first = level.components[component];
        sketch_component(level, first, dimensions, random,
                         {points.data() + first, level.components[component + 1] - first});
    }
    return points;
}

}  // namespace springtide::layout
