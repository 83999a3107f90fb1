#include "engine/geometry/mesh/repair.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace springtide {
namespace {

constexpr std::uint32_t none = 0xffffffffU;

// As a share of the mesh's diagonal.
constexpr double same_point = 1e-7;

// A mesh that has both sides of every face keeps one. Otherwise two that face each other stay,
// since they lie between parts that touch.
void drop_repeats(std::vector<Triangles::Corners>& corners) {
    for (Triangles::Corners& one : corners)
        std::rotate(one.begin(), std::min_element(one.begin(), one.end()), one.end());
    const auto unsided = [](const Triangles::Corners& one) {
        return std::tuple(one[0], std::min(one[1], one[2]), std::max(one[1], one[2]));
    };
    std::stable_sort(corners.begin(), corners.end(), [&](const auto& a, const auto& b) {
        return std::pair(unsided(a), a[1]) < std::pair(unsided(b), b[1]);
    });
    corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
    const auto duplicates = [&](const auto& a, const auto& b) { return unsided(a) == unsided(b); };
    std::size_t pairs = 0;
    for (std::size_t k = 1; k < corners.size(); ++k)
        pairs += duplicates(corners[k - 1], corners[k]);
    if (double(pairs) > 0.45 * double(corners.size()))
        corners.erase(std::unique(corners.begin(), corners.end(), duplicates), corners.end());
}

}  // namespace

Bounds Triangles::bounds() const {
    Bounds bounds;
    for (const Vector& point : points) bounds.extend(point);
    return bounds;
}

std::vector<MeshFacet> Triangles::facets(int dimensions) const {
    std::vector<MeshFacet> all;
    all.reserve(corners.size());
    for (std::size_t k = 0; k < corners.size(); ++k) {
        if (const MeshFacet one = facet(k, dimensions); one.area > 0) all.push_back(one);
    }
    return all;
}

Triangles welded(const Triangles& loose, int dimensions) {
    const Bounds bounds = loose.bounds();
    const double step = same_point * bounds.diagonal().norm();
    Triangles mesh;
    if (loose.corners.empty() || step == 0) return mesh;
    std::vector<Eigen::Vector3i> sites;
    std::vector<std::uint32_t> table(std::bit_ceil(2 * loose.points.size()), none);
    const auto index_of = [&](const Vector& point) {
        const Eigen::Vector3i site = ((point - bounds.min()) / step).array().round().cast<int>();
        std::uint64_t hash = 0;
        for (const int part : site) hash = (hash + std::uint64_t(part)) * 0x9e3779b97f4a7c15U;
        for (hash >>= 32;; ++hash) {
            std::uint32_t& index = table[hash & (table.size() - 1)];
            if (index == none) {
                index = std::uint32_t(sites.size());
                sites.push_back(site);
                mesh.points.push_back(point);
            }
            if (sites[index] == site) return index;
        }
    };
    for (Triangles::Corners one : loose.corners) {
        for (std::uint32_t& corner : one) corner = index_of(loose.points[corner]);
        if (one[0] != one[1] && (dimensions == 2 || (one[1] != one[2] && one[2] != one[0])))
            mesh.corners.push_back(one);
    }
    if (dimensions == 3) drop_repeats(mesh.corners);
    return mesh;
}

Triangles section_of(const Triangles& mesh) {
    const Bounds bounds = mesh.bounds();
    const double slack = 1e-6 * bounds.diagonal().norm();
    Triangles section;
    if (bounds.min().y() > slack || bounds.max().y() < -slack || bounds.sizes().y() <= 2 * slack)
        return section;
    // A mesh that ends at the plane is cut just inside its end.
    const double level = std::clamp(0.0, bounds.min().y() + slack, bounds.max().y() - slack);
    for (const Triangles::Corners& triangle : mesh.corners) {
        std::array<Vector, 2> ends;
        bool crosses = false;
        for (int k = 0; k < 3; ++k) {
            const Vector& from = mesh.points[triangle[k]];
            const Vector& to = mesh.points[triangle[(k + 1) % 3]];
            const bool rising = to.y() > level;
            if ((from.y() > level) == rising) continue;
            const Vector& low = rising ? from : to;
            const Vector& high = rising ? to : from;
            Vector& end = ends[rising ? 1 : 0];
            end = low + (level - low.y()) / (high.y() - low.y()) * (high - low);
            end.y() = 0;
            crosses = true;
        }
        if (!crosses) continue;
        const auto first = std::uint32_t(section.points.size());
        section.points.insert(section.points.end(), ends.begin(), ends.end());
        section.corners.push_back({first, first + 1, first + 1});
    }
    return welded(section, 2);
}

}  // namespace springtide
