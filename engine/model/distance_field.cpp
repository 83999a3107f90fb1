// The distance from the matter of a mesh, on a grid.
#include <cmath>

#include "engine/geometry/lattice.hpp"
#include "engine/geometry/mesh/gather.hpp"
#include "engine/model/wall_solid.hpp"

namespace springtide {
namespace {

using Site = Lattice::Site;

constexpr double most_samples = 16e6;
constexpr int margin = 2;          // steps around the matter
constexpr double exact_steps = 3;  // from the matter
constexpr float unknown = 1e30F;

// The distance at a sample, in steps, from the least beside it along each axis: |∇d| = 1.
float eikonal(float a, float b, float c) {
    if (a > b) std::swap(a, b);
    if (b > c) std::swap(b, c);
    if (a > b) std::swap(a, b);
    if (a + 1 <= b) return a + 1;
    b -= a;
    c -= a;
    const float two = (b + std::sqrt(2 - b * b)) / 2;
    if (two <= c) return a + two;
    return a + (b + c + std::sqrt(std::max(0.0F, 3 - 2 * (b * b + c * c - b * c)))) / 3;
}

// Fills in the samples that are not exact by fast sweeping (Zhao 2005). One is inside only if its
// nearest neighbour is deep inside, so that a jump at a ragged rim does not spread.
void sweep(const Site& counts, const std::vector<std::uint8_t>& exact, std::vector<float>& steps) {
    const std::array<long, 3> strides{1, counts.x(), long(counts.x()) * counts.y()};
    const auto relax = [&](const Site& site) {
        const long index = site.x() + site.y() * strides[1] + site.z() * strides[2];
        if (exact[index] != 0) return;
        std::array<float, 3> least{unknown, unknown, unknown};
        float nearest = unknown;
        for (int axis = 0; axis < 3; ++axis) {
            const float before = site[axis] > 0 ? steps[index - strides[axis]] : unknown;
            const float after =
                site[axis] + 1 < counts[axis] ? steps[index + strides[axis]] : unknown;
            const float beside = std::abs(before) < std::abs(after) ? before : after;
            least[axis] = std::abs(beside);
            if (least[axis] < std::abs(nearest)) nearest = beside;
        }
        if (std::abs(nearest) + 0.57F >= std::abs(steps[index])) return;
        const float distance = eikonal(least[0], least[1], least[2]);
        if (distance >= std::abs(steps[index])) return;
        steps[index] = nearest < 1.1 - exact_steps ? -distance : distance;
    };
    for (int order = 0; order < 8; ++order) {
        const auto turned = [&](int axis, int k) {
            return (order >> axis & 1) != 0 ? counts[axis] - 1 - k : k;
        };
        for (int z = 0; z < counts.z(); ++z) {
            for (int y = 0; y < counts.y(); ++y) {
                for (int x = 0; x < counts.x(); ++x)
                    relax({turned(0, x), turned(1, y), turned(2, z)});
            }
        }
    }
}

// reaches(centre, radius) is false only if no surface is so near, and distance_at(point, reach)
// need be right only within reach.
template <class Reaches, class DistanceAt>
DistanceField sample_distances(const Bounds& matter, double spacing, int dimensions,
                               Reaches reaches, DistanceAt distance_at) {
    const auto counts_at = [&](double step) -> Vector {
        Vector counts = (matter.sizes() / step).array().ceil() + (2 * margin + 1);
        if (dimensions == 2) counts.y() = 1;
        return counts;
    };
    DistanceField field;
    field.step = spacing;
    while (counts_at(field.step).prod() > most_samples) field.step *= 1.02;
    const Vector counts_now = counts_at(field.step);
    field.counts = counts_now.cast<int>();
    field.corner = matter.center() - field.step / 2 * (field.counts - Site::Ones()).cast<double>();
    if (dimensions == 2) field.corner.y() = 0;

    const Lattice lattice{field.corner, field.step * Eigen::Matrix3d::Identity(), field.counts};
    const double band = exact_steps * field.step;
    const std::vector<Site> blocks = lattice.blocks(
        [&](const Vector& centre, double radius) { return reaches(centre, radius + band); });
    field.values.assign(std::size_t(field.counts.prod()), unknown);
    std::vector<std::uint8_t> exact(field.values.size());
    tbb::parallel_for(std::size_t(0), blocks.size(), [&](std::size_t k) {
        lattice.for_each_in_block(blocks[k], [&](const Site& site) {
            const double distance = distance_at(lattice.at(site), 1.001 * band);
            if (std::abs(distance) > band) return;
            const int index =
                (site.z() * field.counts.y() + site.y()) * field.counts.x() + site.x();
            field.values[index] = float(distance / field.step);
            exact[index] = 1;
        });
    });
    sweep(field.counts, exact, field.values);
    for (float& value : field.values) value *= float(field.step);
    return field;
}

}  // namespace

std::optional<DistanceField> distance_field_of(const WallSolid& wall, double spacing,
                                               int dimensions) {
    const MeshRegion* region = wall.region.mesh();
    if (region == nullptr) return std::nullopt;
    const double shell = wall.container ? wall.thickness : 0;
    return sample_distances(
        grown(region->bounds(), shell), spacing, dimensions,
        [&](const Vector& centre, double radius) {
            return region->reaches(centre, radius + shell);
        },
        [&](const Vector& point, double reach) { return wall.distance_from(point, reach); });
}

DistanceField distance_field_of(const FacetTree& facets, double step, int dimensions) {
    Bounds bounds;
    for (const MeshFacet& facet : facets.facets()) bounds.extend(facet.bounds());
    return sample_distances(
        bounds, step, dimensions,
        [&](const Vector& centre, double radius) { return facets.reaches(centre, radius); },
        [&](const Vector& point, double reach) {
            const Foot foot = facets.nearest(point, reach);
            if (foot.facet == nullptr) return reach;
            return std::abs(facets.winding_number(point)) > 0.5 ? -foot.distance : foot.distance;
        });
}

}  // namespace springtide
