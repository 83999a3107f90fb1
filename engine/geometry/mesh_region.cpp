#include "engine/geometry/mesh_region.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "engine/base/errors.hpp"
#include "engine/geometry/mesh/gather.hpp"

namespace springtide {
namespace {

// The cosine between the two sides of a thin part. Blunter wedges are edges.
constexpr double opposed = -0.85;

double height_over(const Face& plane, const Vector& point) {
    return plane.distance + plane.outward.dot(point);
}

// Visits parts of a facet that are at most `size` long, leaving out those that are not wanted.
template <class Wanted, class Visit>
void divide(const MeshFacet& facet, double size, int dimensions, const Wanted& wanted,
            const Visit& visit) {
    const auto& at = facet.corners;
    int k = 0;
    const double longest =
        Vector((at[1] - at[0]).norm(), (at[2] - at[1]).norm(), (at[0] - at[2]).norm()).maxCoeff(&k);
    if (longest <= size) return visit(facet);
    if (!wanted(facet)) return;
    if (dimensions == 2) k = 0;
    const Vector middle = (at[k] + at[(k + 1) % 3]) / 2;
    for (const int moved : {k, (k + 1) % 3}) {
        MeshFacet half = facet;
        half.area /= 2;
        half.corners[moved] = middle;
        if (dimensions == 2) half.corners[2] = half.corners[1];
        divide(half, size, dimensions, wanted, visit);
    }
}

double area_of(const std::vector<MeshFacet>& facets) {
    double area = 0;
    for (const MeshFacet& facet : facets) area += facet.area;
    return area;
}

}  // namespace

MeshRegion::MeshRegion(const Mesh& mesh)
    : mesh_(mesh),
      bounds_(surface().bounds()),
      frame_{surface().axes() * surface().own_bounds().center(),
             surface().axes(),
             surface().own_bounds().sizes() / 2,
             {}},
      faces_(surface().exposed()) {}

void MeshRegion::drop_faces(const std::function<bool(const MeshFacet&)>& unwanted) {
    if (!faces_ || std::none_of(faces_->facets().begin(), faces_->facets().end(), unwanted)) return;
    std::vector<MeshFacet> kept = faces_->facets();
    std::erase_if(kept, unwanted);
    faces_ = std::make_shared<FacetTree>(std::move(kept), surface().dimensions());
}

void MeshRegion::drop_faces_past(const Face& plane, double slack) {
    drop_faces([&](const MeshFacet& facet) {
        return std::all_of(facet.corners.begin(), facet.corners.end(),
                           [&](const Vector& at) { return height_over(plane, at) > -slack; });
    });
}

void MeshRegion::make_container(double narrowest_opening) {
    container_ = true;
    const auto open = [&](const MeshFacet& facet) { return facet.gap >= narrowest_opening; };
    drop_faces(open);
    std::vector<MeshFacet> rims;
    std::copy_if(surface().rims().begin(), surface().rims().end(), std::back_inserter(rims), open);
    if (!rims.empty()) rims_ = std::make_shared<FacetTree>(std::move(rims), 3);
}

bool MeshRegion::open_face(const Vector& outward) {
    const double top = extent_along(outward);
    const double height = top + extent_along(-outward);
    if (height <= surface().slack()) return false;
    const double slack = 1e-3 * height;
    Face cut{0.1 * height - top, outward};
    const std::vector<MeshFacet>& facets = surface().exposed()->facets();
    const MeshFacet* lid = nullptr;
    for (const MeshFacet& facet : facets) {
        if (facet.normal.dot(outward) < 0.707) continue;
        for (const Vector& corner : facet.corners) {
            if (outward.dot(corner) > top - slack && (lid == nullptr || facet.area > lid->area))
                lid = &facet;
        }
    }
    if (lid != nullptr) {
        double flat = 0;
        for (const MeshFacet& facet : facets) {
            if (facet.normal.dot(lid->normal) > 0.999 &&
                std::abs(lid->height_of(facet.centre())) < slack)
                flat += facet.area;
        }
        const double share = surface().dimensions() == 2 ? 0.04 : 0.002;
        if (flat > share * surface().area()) cut = {lid->height_of(Vector::Zero()), lid->normal};
    }
    cuts_.push_back(cut);
    drop_faces_past(cut, slack);
    return true;
}

void MeshRegion::join_ends(int axis, double from, double to) {
    const double slack = surface().slack();
    if (bounds().min()[axis] > from + slack || bounds().max()[axis] < to - slack) return;
    drop_faces_past({from, -Vector::Unit(axis)}, slack);
    drop_faces_past({-to, Vector::Unit(axis)}, slack);
    int own = 0;
    if (frame_.axes.row(axis).cwiseAbs().maxCoeff(&own) < 1 - 1e-12) return;
    frame_.centre[axis] = (from + to) / 2;
    frame_.half[own] = (to - from) / 2;
    joined_[own] = true;
}

// `side` is -1 to look behind the faces, and 1 to look in front.
std::vector<MeshFacet> MeshRegion::middles_of_thin_parts(double thickness, int side,
                                                         const Test& backed) const {
    const double slack = surface().slack();
    const double size = std::max(thickness / 2, surface().bounds().diagonal().norm() / 1000);
    const double limit = 0.99 * thickness;
    const auto may_be_thin = [&](const MeshFacet& part) {
        return faces_->any_opposed(part, side * limit * part.normal, slack, opposed);
    };
    const auto find = [&](std::size_t from, std::size_t to, std::vector<MeshFacet>& middles) {
        const auto measure = [&](MeshFacet part) {
            const Vector across = side * part.normal;
            const Vector start = part.centre() - slack * across;
            double depth = limit;
            faces_->for_each_crossing(start, across, limit, [&](const MeshFacet& other, double at) {
                if (other.normal.dot(part.normal) < opposed) depth = std::min(depth, at);
            });
            if (depth == limit) return;
            const double past = thickness / 8;
            if (backed &&
                (backed(start - past * across) || backed(start + (depth + past) * across)))
                return;
            for (Vector& corner : part.corners) corner += (depth - slack) / 2 * across;
            middles.push_back(part);
        };
        for (const MeshFacet& facet : std::span(faces_->facets()).subspan(from, to - from)) {
            if (!facet.bare) divide(facet, size, surface().dimensions(), may_be_thin, measure);
            if (facet.bare && side < 0) middles.push_back(facet);
        }
    };
    return gather<MeshFacet>(faces_->facets().size(), 64, find);
}

double MeshRegion::area_thinner_than(double thickness) const {
    return faces_ ? area_of(middles_of_thin_parts(thickness, -1, {})) : 0;
}

double MeshRegion::thicken_to(double thickness, const Test& backed,
                              const std::array<bool, 3>& periodic) {
    const bool sheet = surface().is_sheet(thickness) && !container_;
    std::vector<MeshFacet> middles =
        sheet ? surface().triangles().facets(surface().dimensions())
              : middles_of_thin_parts(thickness, container_ ? 1 : -1, backed);
    const double area = area_of(middles);
    // So little is a sharp corner, which has nothing to hold back.
    if (!sheet && area < std::pow(thickness, surface().dimensions() - 1)) return 0;
    if (sheet) faces_ = nullptr;
    middles_ = std::make_shared<FacetTree>(std::move(middles), surface().dimensions());
    radius_ = thickness / 2;
    Vector growth = Vector::Constant(container_ ? 0 : radius_);
    for (int axis = 0; axis < 3; ++axis) {
        if (periodic[axis] || (axis == 1 && surface().dimensions() == 2)) growth[axis] = 0;
    }
    for (const MeshFacet& middle : middles_->facets())
        bounds_.extend(middle.bounds().min() - growth).extend(middle.bounds().max() + growth);
    return area;
}

double MeshRegion::extent_along(const Vector& direction) const {
    double extent = -unlimited;
    for (const Vector& point : surface().triangles().points)
        extent = std::max(extent, direction.dot(point));
    return extent + (faces_ ? 0 : radius_ * direction.norm());
}

double MeshRegion::estimate(Region::Part part, double spacing, int layers) const {
    const double cell = std::pow(spacing, surface().dimensions());
    const double layer = surface().area() * spacing / cell;
    if (part == Region::Part::whole) return std::max(surface().volume() / cell, layer / 6);
    if (part == Region::Part::shell) return layer * layers;
    return faces_ ? std::min(layer * layers, std::max(layer, surface().volume() / cell))
                  : 2 * layer;
}

MeshRegion::View MeshRegion::view_of_faces(const Vector& point, double reach) const {
    const Foot foot = faces_->nearest(point, reach);
    if (foot.facet == nullptr)
        return {{surface().encloses(point) ? -reach : reach, Vector::Zero()}, -unlimited};
    const Vector& normal = foot.facet->normal;
    const double height = foot.facet->height_of(point);
    const bool squarely = std::abs(height) > 0.9 * foot.distance;
    // What lies over an opening is inside, as it is over an open box.
    const bool inside = squarely && surface().is_simple() && faces_ == surface().exposed()
                            ? height < 0
                            : (has_openings() && height < 0) || surface().encloses(point);
    const double distance = inside ? -foot.distance : foot.distance;
    const double slack = surface().slack();
    View view{{distance, foot.distance > 1e-3 * slack ? (point - foot.point) / distance : normal},
              -unlimited};
    if (!rims_) return view;
    const Foot rim = rims_->nearest(foot.point, reach);
    view.beyond = -rim.distance;
    // Cracks and rounding may leave the foot a little short of the rim.
    if (rim.facet != nullptr && rim.distance < std::min(100 * slack, rim.facet->gap / 100)) {
        view.beyond = (point - foot.point - height * normal).norm();
        // A point that is level with the rim is not past it.
        if (view.beyond < slack) view.beyond = 0;
    }
    return view;
}

MeshRegion::View MeshRegion::view_from(const Vector& point, double reach) const {
    View view = faces_ ? view_of_faces(point, reach) : View{{reach, Vector::Zero()}, -unlimited};
    for (const Face& cut : cuts_) view.beyond = std::max(view.beyond, height_over(cut, point));
    if (!middles_) return view;
    // The thin parts add to a solid, and take from the inside of a container.
    const int sign = container_ ? -1 : 1;
    const double within = sign * view.face.distance + radius_;
    const Foot foot = middles_->nearest(point, std::max(0.0, within));
    if (foot.facet == nullptr || within <= 0) return view;
    const Vector away =
        foot.distance > 1e-9 * radius_ ? (point - foot.point) / foot.distance : foot.facet->normal;
    view.face = {sign * (foot.distance - radius_), sign * away};
    return view;
}

bool MeshRegion::contains(const Vector& point, double margin) const {
    const View view = view_from(point, 2 * std::abs(margin) + surface().slack());
    return view.face.distance < margin && view.beyond <= 0;
}

bool MeshRegion::reaches(const Vector& point, double reach) const {
    return (faces_ && faces_->reaches(point, reach)) ||
           (middles_ && middles_->reaches(point, reach + radius_));
}

void MeshRegion::refuse_as_empty(double spacing) const {
    const Vector sizes = surface().bounds().sizes();
    throw InputError(
        mesh_.place,
        surface().is_sheet(spacing)
            ? fmt::format("\"{}\" is an open sheet with no inside to fill. It can be a wall, or a "
                          "body with model = \"cloth\".",
                          mesh_.file)
            : fmt::format("\"{}\" is {:.3g} × {:.3g} × {:.3g} m, and too thin for any particle at "
                          "spacing = {:g} m. Check its \"scale\", or use a smaller spacing.",
                          mesh_.file, sizes.x(), sizes.y(), sizes.z(), spacing));
}

}  // namespace springtide
