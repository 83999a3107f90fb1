#include <algorithm>

#include "engine/step/particle_store.hpp"
#include "tests/support/point_clouds.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using Lists = std::vector<std::vector<std::uint32_t>>;

Lists all_pairs(const Cloud& cloud) {
    Lists lists(cloud.points.size());
    const Vector period = cloud.request.domain.sizes();
    for (std::size_t i = 0; i < lists.size(); ++i) {
        for (std::uint32_t j = 0; j < lists.size(); ++j) {
            Vector offset = cloud.points[j] - cloud.points[i];
            for (int axis = 0; axis < 3; ++axis) {
                if (cloud.request.periodic[axis])
                    offset[axis] = std::remainder(offset[axis], period[axis]);
            }
            if (i != j && offset.norm() < cloud.request.radius) lists[i].push_back(j);
        }
    }
    return lists;
}

template <class Real>
ParticleStore<Real> store_of(ComputeDevice& device, const Cloud& cloud) {
    using K = kernels::Source<Real>;
    std::vector<typename K::Vec4> motions;
    std::vector<typename K::Tag> tags;
    for (std::uint32_t id = 0; id < cloud.points.size(); ++id) {
        motions.push_back({0, 0, 0, Real(id)});
        tags.push_back({1, id, 0});
    }
    return {device, cloud.request, cloud.points, motions, tags};
}

template <class Real>
Lists grid_pairs(ComputeDevice& device, const Cloud& cloud) {
    const ParticleStore<Real> store = store_of<Real>(device, cloud);
    const auto count = std::uint32_t(cloud.points.size());
    Buffer<std::uint32_t> lengths(device, count);
    Buffer<std::uint32_t> found(device, std::size_t(count) * count);
    lengths.clear();
    store.kernels.list_neighbours(count, store.grid(), store.starts, store.keys, store.sorted.cells,
                                  store.sorted.positions, store.sorted.tags, count, lengths, found);
    const std::vector<std::uint32_t> ids = found.download();
    Lists lists;
    for (const std::uint32_t length : lengths.download()) {
        const std::uint32_t* first = ids.data() + lists.size() * count;
        lists.emplace_back(first, first + std::min(length, count));
        std::sort(lists.back().begin(), lists.back().end());
    }
    return lists;
}

class Grid : public OnTarget {};
RUN_ON(Grid, variants());

TEST_P(Grid, FindsExactlyThePairsOfAnAllPairsSearch) {
    for (const Cloud& cloud : point_clouds(0.03)) {
        const Lists expected = all_pairs(cloud);
        EXPECT_TRUE(grid_pairs<float>(*engine().device(), cloud) == expected) << cloud.name;
        EXPECT_TRUE(grid_pairs<double>(*engine().device(), cloud) == expected) << cloud.name;
    }
}

TEST_P(Grid, SortsByCellThenXThenIdAndKeepsEachParticleWhole) {
    for (const Cloud& cloud : point_clouds(0.03)) {
        SCOPED_TRACE(cloud.name);
        const auto store = store_of<float>(*engine().device(), cloud);
        ASSERT_EQ(store.count(), cloud.points.size());
        const auto cells = store.sorted.cells.download();
        const auto positions = store.sorted.positions.download();
        const auto motions = store.sorted.motions.download();
        const auto tags = store.sorted.tags.download();
        const auto rank = [&](std::size_t i) {
            const auto locus = kernels::Source<float>::locate(store.grid(), positions[i], cells[i]);
            return std::tuple(
                cells[i],
                kernels::Source<float>::units_into(store.grid().x, locus.x, positions[i].x),
                tags[i].id);
        };
        for (std::size_t i = 0; i < cells.size(); ++i) {
            ASSERT_TRUE(i == 0 || rank(i - 1) < rank(i));
            ASSERT_EQ(motions[i].w, tags[i].id);
            // Each cell's width is rounded to a fixed-point unit, 3e-8 of the radius.
            const Vector error =
                store.layout.point_at(positions[i], cells[i]) - cloud.points[tags[i].id];
            ASSERT_LT(error.norm(), 1e-7 * cloud.request.domain.diagonal().norm());
        }
    }
}

TEST_P(Grid, LeavesOutPointsBeyondTheDomain) {
    Cloud cloud = point_clouds(0.03).front();
    cloud.points[3].x() = -1e-6;
    cloud.points[5].z() = 1e30;
    cloud.points[8].y() = NAN;
    EXPECT_EQ(store_of<float>(*engine().device(), cloud).count(), cloud.points.size() - 3);
}

// The tuned GPU walks drop a candidate on the strength of this.
template <class Real>
void expect_neighbours_keys_within_reach() {
    using K = kernels::Source<Real>;
    using real = Real;
    using fixed_point = typename K::fixed_point;
    std::mt19937_64 random(3);
    std::normal_distribution<double> normal;
    for (int trial = 0; trial < 200'000; ++trial) {
        const typename K::Position a{fixed_point(random()), fixed_point(random()),
                                     fixed_point(random()), 0};
        const Vector offset =
            Vector(normal(random), normal(random), normal(random)).normalized() * RADIUS_UNITS;
        const auto moved = [&](fixed_point from, int axis) {
            return fixed_point(from + fixed_point(std::int64_t(offset[axis])));
        };
        const std::uint32_t difference =
            K::key_of({moved(a.x, 0), moved(a.y, 1), moved(a.z, 2), 0}) - K::key_of(a);
        int squared = 0;
        for (const int shift : {0, 8, 16, 24})
            squared += std::int8_t(difference >> shift) * std::int8_t(difference >> shift);
        ASSERT_LT(squared, KEY_REACH * KEY_REACH);
        ASSERT_GT(squared, 92 * 92);
    }
}

TEST(Keys, OfNeighboursAreWithinReach) {
    expect_neighbours_keys_within_reach<float>();
    expect_neighbours_keys_within_reach<double>();
}

}  // namespace
}  // namespace springtide
