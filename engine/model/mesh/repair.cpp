#include "engine/model/mesh/repair.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "engine/model/mesh/edges.hpp"
#include "engine/model/mesh/gather.hpp"

namespace springtide {
namespace {

constexpr std::uint32_t none = 0xffffffffU;

// Shares of a mesh's diagonal.
constexpr double same_point = 1e-7;
constexpr double widest_crack = 1e-3;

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
    const auto twins = [&](const auto& a, const auto& b) { return unsided(a) == unsided(b); };
    std::size_t pairs = 0;
    for (std::size_t k = 1; k < corners.size(); ++k) pairs += twins(corners[k - 1], corners[k]);
    if (double(pairs) > 0.45 * double(corners.size()))
        corners.erase(std::unique(corners.begin(), corners.end(), twins), corners.end());
}

class Groups {
  public:
    explicit Groups(std::size_t count) : parent_(count) {
        std::iota(parent_.begin(), parent_.end(), 0);
    }
    std::size_t of(std::size_t item) {
        while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
        return item;
    }
    void join(std::size_t a, std::size_t b) { parent_[of(a)] = of(b); }

  private:
    std::vector<std::size_t> parent_;
};

// The edges that are not matched by one that runs the other way. In 2-D they are points. The
// normal of each is the way that it runs.
std::vector<MeshFacet> loose_edges(const Triangles& mesh, int dimensions) {
    std::vector<MeshFacet> edges;
    if (dimensions == 3) {
        for_each_edge(mesh, [&](std::span<const EdgeUse> uses) {
            int excess = 0;
            for (const EdgeUse& use : uses) excess += use.rising ? 1 : -1;
            const Vector& from = mesh.points[excess > 0 ? uses[0].low : uses[0].high];
            const Vector& to = mesh.points[excess > 0 ? uses[0].high : uses[0].low];
            for (int k = 0; k < std::abs(excess); ++k)
                edges.emplace_back(from, to, to, 3).normal = (to - from).normalized();
        });
        return edges;
    }
    std::vector<int> excess(mesh.points.size());
    for (const Triangles::Corners& segment : mesh.corners) {
        --excess[segment[0]];
        ++excess[segment[1]];
    }
    for (std::size_t i = 0; i < excess.size(); ++i) {
        const Vector& at = mesh.points[i];
        for (int k = 0; k < std::abs(excess[i]); ++k)
            edges.emplace_back(at, at, at, 3).normal = Vector(0, excess[i] > 0 ? 1 : -1, 0);
    }
    return edges;
}

void add_fan(const std::vector<MeshFacet>& rim, int dimensions, std::vector<Patch>& patches) {
    Vector centre = Vector::Zero();
    double length = 0;
    for (const MeshFacet& edge : rim) {
        const double weight = dimensions == 2 ? 1 : (edge.corners[1] - edge.corners[0]).norm();
        centre += weight * edge.bounds().center();
        length += weight;
    }
    centre /= length;
    const std::size_t first = patches.size();
    double area = 0;
    Vector net = Vector::Zero();
    for (const MeshFacet& edge : rim) {
        const Vector& from = edge.corners[0];
        const MeshFacet facet = dimensions == 3       ? MeshFacet(edge.corners[1], from, centre, 3)
                                : edge.normal.y() > 0 ? MeshFacet(from, centre, centre, 2)
                                                      : MeshFacet(centre, from, from, 2);
        area += facet.area;
        net += facet.area * facet.normal;
        if (facet.area > 0) patches.push_back({facet, edge});
    }
    // The fan of a crooked slit is large, but folds back on itself.
    const double gap = dimensions == 2 ? area : 4 * std::max(net.norm(), area / 8) / length;
    for (std::size_t k = first; k < patches.size(); ++k)
        patches[k].facet.gap = patches[k].rim.gap = gap;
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

std::vector<Patch> patches_for(const Triangles& mesh, int dimensions) {
    const double crack = widest_crack * mesh.bounds().diagonal().norm();
    const FacetTree loose(loose_edges(mesh, dimensions), 3);
    const auto find_rims = [&](std::size_t from, std::size_t to, std::vector<MeshFacet>& rims) {
        for (const MeshFacet& edge : std::span(loose.facets()).subspan(from, to - from)) {
            const Vector middle = edge.bounds().center();
            const auto matches = [&](const MeshFacet& other) {
                return other.normal.dot(edge.normal) < -0.9 &&
                       (other.nearest_to(middle) - middle).norm() < crack;
            };
            if (!loose.any_in(grown(Bounds(middle), crack), matches)) rims.push_back(edge);
        }
    };
    const FacetTree rims(gather<MeshFacet>(loose.facets().size(), 1024, find_rims), 3);
    if (rims.facets().empty()) return {};

    // A hole's edges meet end to end. In 2-D its two ends are joined by the segments between them.
    const FacetTree segments(dimensions == 2 ? mesh.facets(2) : std::vector<MeshFacet>(), 2);
    const FacetTree& links = dimensions == 2 ? segments : rims;
    const auto index_of = [&](const MeshFacet& link) {
        return std::size_t(&link - links.facets().data());
    };
    Groups groups(links.facets().size());
    for (const MeshFacet& link : links.facets()) {
        links.any_in(grown(Bounds(link.corners[1]), crack), [&](const MeshFacet& next) {
            if ((next.corners[0] - link.corners[1]).norm() < crack)
                groups.join(index_of(link), index_of(next));
            return false;
        });
    }
    std::map<std::size_t, std::vector<MeshFacet>> holes;
    for (const MeshFacet& edge : rims.facets()) {
        const MeshFacet* link =
            dimensions == 2 ? links.nearest(edge.corners[0], unlimited).facet : &edge;
        holes[groups.of(index_of(*link))].push_back(edge);
    }
    std::vector<Patch> patches;
    for (const auto& hole : holes) add_fan(hole.second, dimensions, patches);
    return patches;
}

}  // namespace springtide
