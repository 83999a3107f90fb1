// Finds the holes in a mesh, and patches them.
#include <cmath>

#include "engine/geometry/mesh/edges.hpp"
#include "engine/geometry/mesh/gather.hpp"

namespace springtide {
namespace {

// As a share of the mesh's diagonal.
constexpr double widest_crack = 1e-3;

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

// A crack has two edges that run opposite ways, close together.
std::vector<MeshFacet> without_cracks(const std::vector<MeshFacet>& edges, double crack) {
    const FacetTree loose(edges, 3);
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
    return gather<MeshFacet>(edges.size(), 1024, find_rims);
}

using Holes = std::vector<std::vector<MeshFacet>>;

// A hole's edges meet end to end.
Holes rings_of(const std::vector<MeshFacet>& rims, double crack) {
    const FacetTree tree(rims, 3);
    const auto index_of = [&](const MeshFacet& edge) {
        return std::size_t(&edge - tree.facets().data());
    };
    Groups groups(rims.size());
    for (const MeshFacet& edge : tree.facets()) {
        tree.any_in(grown(Bounds(edge.corners[1]), crack), [&](const MeshFacet& next) {
            if ((next.corners[0] - edge.corners[1]).norm() < crack)
                groups.join(index_of(edge), index_of(next));
            return false;
        });
    }
    Holes holes(rims.size());
    for (const MeshFacet& edge : tree.facets()) holes[groups.of(index_of(edge))].push_back(edge);
    std::erase_if(holes, [](const auto& hole) { return hole.empty(); });
    return holes;
}

// In 2-D a hole runs from where one line ends to where one starts. The narrowest are paired first.
Holes pairs_of(const std::vector<MeshFacet>& rims) {
    std::vector<MeshFacet> starts;
    std::vector<std::pair<double, MeshFacet>> ends;
    const auto nearest_start = [&](const MeshFacet& end) {
        return std::min_element(starts.begin(), starts.end(), [&](const auto& a, const auto& b) {
            return (a.centre() - end.centre()).norm() < (b.centre() - end.centre()).norm();
        });
    };
    std::copy_if(rims.begin(), rims.end(), std::back_inserter(starts),
                 [](const MeshFacet& rim) { return rim.normal.y() < 0; });
    for (const MeshFacet& rim : rims) {
        if (rim.normal.y() > 0 && !starts.empty())
            ends.emplace_back((nearest_start(rim)->centre() - rim.centre()).norm(), rim);
    }
    std::sort(ends.begin(), ends.end(),
              [](const auto& a, const auto& b) { return a.first < b.first; });
    Holes holes;
    for (const auto& end : ends) {
        if (starts.empty()) break;
        const auto start = nearest_start(end.second);
        holes.push_back({end.second, *start});
        starts.erase(start);
    }
    return holes;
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
        if (facet.area > 0) patches.push_back({facet, {from, edge.corners[1], edge.corners[1], 3}});
    }
    // The fan of a crooked slit is large, but folds back on itself.
    const double gap = dimensions == 2 ? area : 4 * std::max(net.norm(), area / 8) / length;
    for (std::size_t k = first; k < patches.size(); ++k)
        patches[k].facet.gap = patches[k].rim.gap = gap;
}

}  // namespace

std::vector<Patch> patches_for(const Triangles& mesh, int dimensions) {
    const std::vector<MeshFacet> edges = loose_edges(mesh, dimensions);
    const double crack = widest_crack * mesh.bounds().diagonal().norm();
    const Holes holes =
        dimensions == 2 ? pairs_of(edges) : rings_of(without_cracks(edges, crack), crack);
    std::vector<Patch> patches;
    for (const std::vector<MeshFacet>& hole : holes) add_fan(hole, dimensions, patches);
    return patches;
}

}  // namespace springtide
