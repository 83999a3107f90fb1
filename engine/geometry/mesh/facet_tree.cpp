#include "engine/geometry/mesh/facet_tree.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace springtide {
namespace {

constexpr std::size_t most_in_leaf = 6;

// Half of the angle, or a quarter of the solid angle (Van Oosterom and Strackee 1983).
double angle_of(const MeshFacet& facet, const Vector& point, int dimensions) {
    const Vector a = facet.corners[0] - point;
    const Vector b = facet.corners[1] - point;
    const double moment = facet.area * facet.normal.dot(a);
    if (dimensions == 2) return std::atan2(moment, a.dot(b)) / 2;
    const Vector c = facet.corners[2] - point;
    const Vector r(a.norm(), b.norm(), c.norm());
    return std::atan2(2 * moment, r.prod() + a.dot(b) * r[2] + b.dot(c) * r[0] + c.dot(a) * r[1]) /
           2;
}

}  // namespace

MeshFacet::MeshFacet(const Vector& a, const Vector& b, const Vector& c, int dimensions)
    : corners{a, b, c},
      normal((b - a).cross(dimensions == 2 ? Vector(Vector::UnitY()) : Vector((c - a) / 2))),
      area(normal.norm()),
      span(std::sqrt(
          std::max({(b - a).squaredNorm(), (c - b).squaredNorm(), (a - c).squaredNorm()}))) {
    if (area > 0) normal /= area;
}

Vector MeshFacet::nearest_to(const Vector& point) const {
    const bool segment = corners[1] == corners[2];
    Vector nearest = point - height_of(point) * normal;
    double least = unlimited;
    for (int k = 0; k < (segment ? 1 : 3); ++k) {
        const Vector edge = corners[(k + 1) % 3] - corners[k];
        const Vector offset = point - corners[k];
        if (!segment && area > 0 && edge.cross(offset).dot(normal) > 0) continue;
        const double along = edge.dot(offset);
        const double share = along > 0 ? std::min(1.0, along / edge.squaredNorm()) : 0;
        const double squared = (offset - share * edge).squaredNorm();
        if (squared >= least) continue;
        least = squared;
        nearest = corners[k] + share * edge;
    }
    return nearest;
}

FacetTree::FacetTree(std::vector<MeshFacet> facets, int dimensions) : dimensions_(dimensions) {
    if (facets.empty()) return;
    struct Item {
        Eigen::Vector3f centre;
        std::uint32_t facet;
    };
    std::vector<Item> items(facets.size());
    for (std::uint32_t k = 0; k < items.size(); ++k)
        items[k] = {(facets[k].centre() - facets[0].corners[0]).cast<float>(), k};

    const std::size_t leaves = std::bit_ceil((items.size() + most_in_leaf - 1) / most_in_leaf);
    nodes_.resize(2 * leaves);
    nodes_[1].first = 0;
    nodes_[1].count = std::uint32_t(items.size());
    for (std::size_t level = 1; level < leaves; level *= 2) {
        tbb::parallel_for(level, 2 * level, [&](std::size_t index) {
            const Node& node = nodes_[index];
            const auto begin = items.begin() + node.first;
            Eigen::AlignedBox3f box;
            for (std::uint32_t k = 0; k < node.count; ++k) box.extend(begin[k].centre);
            int axis = 0;
            box.sizes().maxCoeff(&axis);
            const std::uint32_t half = node.count / 2;
            std::nth_element(
                begin, begin + half, begin + node.count,
                [&](const Item& a, const Item& b) { return a.centre[axis] < b.centre[axis]; });
            nodes_[2 * index].first = node.first;
            nodes_[2 * index].count = half;
            nodes_[2 * index + 1].first = node.first + half;
            nodes_[2 * index + 1].count = node.count - half;
        });
    }
    facets_.reserve(items.size());
    for (const Item& item : items) facets_.push_back(facets[item.facet]);
    for (std::size_t index = nodes_.size(); --index > 0;) summarise(index);
    // CAD programs cut a cylinder into triangles as long as itself, whose upright boxes all
    // overlap.
    double squares = 0;
    for (const MeshFacet& facet : facets_) squares += facet.span * facet.span;
    if (dimensions == 3 && facets_.size() > 1000 && squares > 50 * nodes_[1].area)
        fit_oriented_boxes();
}

void FacetTree::fit_oriented_boxes() {
    std::vector<Vector> corners;
    for (const MeshFacet& facet : facets_)
        corners.insert(corners.end(), facet.corners.begin(), facet.corners.end());
    oriented_.resize(nodes_.size());
    normals_.resize(nodes_.size());
    tbb::parallel_for(std::size_t{1}, nodes_.size(), [&](std::size_t index) {
        const std::size_t first = nodes_[index].first;
        const std::size_t count = nodes_[index].count;
        oriented_[index] = OrientedBox(std::span(corners).subspan(3 * first, 3 * count));
        for (const MeshFacet& facet : std::span(facets_).subspan(first, count))
            normals_[index].extend(facet.normal);
    });
}

double FacetTree::squared_distance(const Node& node, const Vector& point) const {
    const double upright = node.box.squaredExteriorDistance(point);
    return oriented_.empty() ? upright
                             : std::max(upright, oriented(node)->squared_distance_to(point));
}

void FacetTree::summarise(std::size_t index) {
    Node& node = nodes_[index];
    node.box.setEmpty();
    node.centre = node.dipole = Vector::Zero();
    node.area = 0;
    const auto add = [&](const Bounds& box, const Vector& at, const Vector& dipole, double area) {
        node.box.extend(box);
        node.centre += area * at;
        node.dipole += dipole;
        node.area += area;
    };
    for (std::uint32_t k = 0; k < (is_leaf(index) ? node.count : 2); ++k) {
        if (is_leaf(index)) {
            const MeshFacet& facet = facets_[node.first + k];
            const Vector centre = dimensions_ == 2 ? facet.bounds().center() : facet.centre();
            add(facet.bounds(), centre, facet.area * facet.normal, facet.area);
        } else {
            const Node& child = nodes_[2 * index + k];
            add(child.box, child.centre, child.dipole, child.area);
        }
    }
    node.centre = node.area > 0 ? Vector(node.centre / node.area) : node.box.center();
    node.far =
        4 * (node.box.max() - node.centre).cwiseMax(node.centre - node.box.min()).squaredNorm();
}

// Visits the facets of the nodes that `enter` accepts, until a visit returns true.
template <class Enter, class Visit>
bool FacetTree::walk(Enter enter, Visit visit) const {
    if (nodes_.empty()) return false;
    std::size_t index = 1;
    do {
        const Node& node = nodes_[index];
        if (enter(node)) {
            if (!is_leaf(index)) {
                index *= 2;
                continue;
            }
            for (std::uint32_t k = 0; k < node.count; ++k) {
                if (visit(facets_[node.first + k])) return true;
            }
        }
        index = (index + 1) >> std::countr_one(index);
    } while (index > 1);
    return false;
}

Foot FacetTree::nearest(const Vector& point, double reach) const {
    constexpr double tie = 1 + 1e-9;
    Foot foot{nullptr, point, reach};
    double least = reach * reach;
    std::array<std::pair<std::size_t, double>, 40> stack;
    std::size_t depth = 0;
    if (!nodes_.empty()) stack[depth++] = {1, nodes_[1].box.squaredExteriorDistance(point)};
    while (depth > 0) {
        const auto [index, bound] = stack[--depth];
        if (bound > least * tie) continue;
        if (!is_leaf(index)) {
            for (const std::size_t child : {2 * index, 2 * index + 1})
                stack[depth++] = {child, squared_distance(nodes_[child], point)};
            if (stack[depth - 1].second > stack[depth - 2].second)
                std::swap(stack[depth - 1], stack[depth - 2]);
            continue;
        }
        for (std::uint32_t k = 0; k < nodes_[index].count; ++k) {
            const MeshFacet& facet = facets_[nodes_[index].first + k];
            const double height = std::abs(facet.height_of(point));
            const double room = least * tie - height * height;
            if (room < 0) continue;
            const double aside = facet.span + std::sqrt(room);
            if ((point - facet.corners[0]).squaredNorm() > (height * height + aside * aside) * tie)
                continue;
            const Vector on = facet.nearest_to(point);
            const double squared = (point - on).squaredNorm();
            if (squared > least * tie) continue;
            if (foot.facet != nullptr && squared * tie >= least &&
                height <= std::abs(foot.facet->height_of(point)))
                continue;
            least = squared;
            foot = {&facet, on, std::sqrt(squared)};
        }
    }
    return foot;
}

bool FacetTree::reaches(const Vector& point, double reach) const {
    const double squared = reach * reach;
    return walk([&](const Node& node) { return squared_distance(node, point) <= squared; },
                [&](const MeshFacet& facet) {
                    return (facet.nearest_to(point) - point).squaredNorm() <= squared;
                });
}

int FacetTree::net_crossings(const Vector& from, const Vector& direction) const {
    int count = 0;
    for_each_crossing(from, direction, unlimited, [&](const MeshFacet& facet, double /*distance*/) {
        count += facet.normal.dot(direction) > 0 ? 1 : -1;
    });
    return count;
}

double FacetTree::winding_number(const Vector& point) const {
    // Slender facets are never far enough away to be dipoles. Two rays agree on the number unless
    // one meets an edge or a crack, and these directions lie along nothing that people draw.
    if (!oriented_.empty() && is_closed()) {
        const int count = net_crossings(point, Vector(0.4871, 0.6234, 0.6116).normalized());
        if (count == net_crossings(point, Vector(-0.7313, 0.2917, -0.6165).normalized()))
            return count;
    }
    double sum = 0;
    walk(
        [&](const Node& node) {
            const Vector offset = node.centre - point;
            const double squared = offset.squaredNorm();
            if (squared <= node.far) return true;
            sum += node.dipole.dot(offset) /
                   (squared * (dimensions_ == 2 ? 2 : 4 * std::sqrt(squared)));
            return false;
        },
        [&](const MeshFacet& facet) {
            sum += angle_of(facet, point, dimensions_);
            return false;
        });
    return sum / std::numbers::pi;
}

bool FacetTree::any_in(const Bounds& box, const std::function<bool(const MeshFacet&)>& test) const {
    return walk(
        [&](const Node& node) { return node.box.intersects(box); },
        [&](const MeshFacet& facet) { return facet.bounds().intersects(box) && test(facet); });
}

void FacetTree::for_each_near(const MeshFacet& facet, double slack,
                              const std::function<void(const MeshFacet&)>& visit) const {
    const Bounds box = grown(facet.bounds(), slack);
    walk(
        [&](const Node& node) {
            const OrientedBox* const tight = oriented(node);
            // What lies in the facet's own plane, like the rest of a fan, cannot cross it.
            return node.box.intersects(box) &&
                   (tight == nullptr ||
                    (tight->reach_from(facet.corners[0], facet.normal) > slack &&
                     tight->may_meet(facet.corners, facet.normal, slack)));
        },
        [&](const MeshFacet& other) {
            if (other.bounds().intersects(box)) visit(other);
            return false;
        });
}

bool FacetTree::any_opposed(const MeshFacet& facet, const Vector& sweep, double slack,
                            double cosine) const {
    const Bounds box = grown(facet.bounds().extend(facet.bounds().translated(sweep)), slack);
    const auto may_hold_one = [&](const Node& node) {
        const Bounds& normals = normals_[&node - nodes_.data()];
        return normals.center().dot(facet.normal) -
                       normals.sizes().dot(facet.normal.cwiseAbs()) / 2 <
                   cosine &&
               oriented(node)->may_meet(facet.corners, facet.normal, sweep.norm() + slack);
    };
    return walk(
        [&](const Node& node) {
            return node.box.intersects(box) && (oriented_.empty() || may_hold_one(node));
        },
        [&](const MeshFacet& other) {
            return other.normal.dot(facet.normal) < cosine && other.bounds().intersects(box);
        });
}

void FacetTree::for_each_crossing(
    const Vector& from, const Vector& direction, double length,
    const std::function<void(const MeshFacet&, double)>& visit) const {
    if (nodes_.empty()) return;
    const double slack = 1e-10 * nodes_[1].box.diagonal().norm();
    const Vector inverse = inverse_of(direction);
    walk(
        [&](const Node& node) {
            return ray_meets(grown(node.box, slack), from, inverse, length) &&
                   (oriented_.empty() || oriented(node)->meets_ray(from, direction, length, slack));
        },
        [&](const MeshFacet& facet) {
            const double distance = -facet.height_of(from) / facet.normal.dot(direction);
            if (!(distance >= 0 && distance < length)) return false;
            const Vector at = from + distance * direction;
            if ((at - facet.corners[0]).norm() > facet.span + slack) return false;
            if ((facet.nearest_to(at) - at).squaredNorm() <= slack * slack) visit(facet, distance);
            return false;
        });
}

}  // namespace springtide
