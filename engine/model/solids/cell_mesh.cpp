#include "engine/model/solids/cell_mesh.hpp"

#include <algorithm>
#include <limits>

#include "engine/geometry/mesh_region.hpp"

namespace springtide {
namespace {

// No corner of a cell is squeezed to less than this share, since flat cells need short time steps.
constexpr double least_fullness = 0.3;

double reach_of(const Model& model) { return 2 * model.scene.simulation.spacing; }

// The part of a shape's surface that cuts across the lattice. A mesh is looked for only nearby.
Face rough_face(const Region& region, const Vector& point, double reach) {
    return region.mesh() != nullptr ? region.face_within(point, reach) : region.round_face(point);
}

// The boundary that cuts across the lattice nearest to a point, or that the point is furthest
// beyond. A point in an obstacle leaves it on the side of `inner`, which lies in the body.
Face rough_boundary(const Model& model, const Region& region, const std::vector<Region>& others,
                    const Vector& point, const Vector& inner) {
    const double reach = reach_of(model);
    Face nearest = rough_face(region, point, reach);
    const auto consider = [&](const Face& face) {
        if (face.distance > nearest.distance) nearest = face;
    };
    const auto avoid = [&](const Region& obstacle) {
        Face face = obstacle.face_within(point, reach);
        if (obstacle.mesh() == nullptr && face.distance < 1e-9 * model.scene.simulation.spacing) {
            const Faces seen = obstacle.closed_faces(inner);
            const auto nearer = [](const Face& a, const Face& b) {
                return a.distance < b.distance;
            };
            if (seen.count > 0)
                face =
                    obstacle.closed_faces(point)
                        .faces[std::max_element(seen.begin(), seen.end(), nearer) - seen.begin()];
        }
        consider({-face.distance, -face.outward});
    };
    for (const Region& other : others) avoid(other);
    model.wall_tree.for_each_in(vicinity(point, reach / 2), [&](std::uint32_t k) {
        const WallSolid& wall = model.solids[k];
        if (!wall.container) return avoid(wall.region);
        const Face face = wall.region.face_within(point, wall.thickness + reach);
        if (face.outward.isZero(0) || wall.region.beyond_open_face(point)) return;
        consider(face.distance < wall.thickness / 2
                     ? face
                     : Face{wall.thickness - face.distance, -face.outward});
    });
    return nearest;
}

template <class Visit>
void for_each_site(const CellMesh::Site& counts, Visit visit) {
    for (int z = 0; z < counts.z(); ++z) {
        for (int y = 0; y < counts.y(); ++y) {
            for (int x = 0; x < counts.x(); ++x) visit(CellMesh::Site(x, y, z));
        }
    }
}

}  // namespace

CellMesh::CellMesh(const Model& model, const Region& region, const std::vector<Region>& others)
    : dimensions(model.dimensions()), cell_size(Vector::Ones()), counts_(Site::Ones()) {
    const double spacing = model.scene.simulation.spacing;
    const Frame frame = region.frame();
    if (region.mesh() != nullptr && frame.half.head(dimensions).minCoeff() < 1e-3 * spacing)
        region.mesh()->refuse_as_empty(spacing);
    Eigen::Matrix3d steps = Eigen::Matrix3d::Zero();
    for (int axis = 0; axis < dimensions; ++axis) {
        counts_[axis] = int(cells_across(2 * frame.half[axis], spacing));
        cell_size[axis] = 2 * frame.half[axis] / counts_[axis];
        steps.col(axis) = frame.axes.col(axis) * cell_size[axis];
    }
    axes = frame.axes;
    handedness_ = frame.axes.determinant();
    const auto place_of = [&](const Vector& site) -> Vector {
        return frame.centre + steps * (site - counts_.cast<double>() / 2);
    };

    filled_.resize(index_of(counts_) + 1);
    indices_.assign(filled_.size(), no_point);
    bool displaced = false;
    const auto covered = [&](const Vector& point) {
        const auto covers = [&](const Region& other) { return other.contains(point); };
        return model.inside_wall(point) || std::any_of(others.begin(), others.end(), covers);
    };
    for_each_site(counts_, [&](const Site& cell) {
        const Vector centre = place_of(cell.cast<double>() + Vector::Constant(0.5));
        if (rough_face(region, centre, 1e-6 * spacing).distance >= 0) return;
        if (covered(centre)) {
            displaced = true;
            return;
        }
        cells.push_back(cell);
        filled_[index_of(cell)] = true;
        for (int k = 0; k < corners(); ++k) indices_[index_of(cell + step_of(k))] = 0;
    });

    if (cells.empty() && !displaced && region.mesh() != nullptr)
        region.mesh()->refuse_as_empty(spacing);

    std::vector<std::pair<std::uint32_t, Vector>> targets;
    for_each_site(counts_ + Site::Ones(), [&](const Site& site) {
        std::uint32_t& index = indices_[index_of(site)];
        if (index == no_point) return;
        index = std::uint32_t(points.size());
        sites.push_back(site);
        const Vector& point = points.emplace_back(place_of(site.cast<double>()));
        int corner = 0;
        while (!has_cell(site - step_of(corner))) ++corner;
        const Vector inner =
            place_of((site - step_of(corner)).cast<double>() + Vector::Constant(0.5));
        Vector target = point;
        // In a corner it is beyond up to three boundaries.
        for (int round = 0; round < 3; ++round) {
            const Face face = rough_boundary(model, region, others, target, inner);
            const bool beyond = face.distance > 1e-9 * spacing;
            if (!beyond && !(round == 0 && face.distance > -spacing && on_rough_face(site, frame)))
                break;
            displaced |= face.distance > rough_face(region, target, reach_of(model)).distance;
            target -= face.distance * face.outward;
        }
        if ((target - point).norm() > 1e-12 * spacing) targets.emplace_back(index, target);
    });
    move_towards(targets);
    moved = !targets.empty();

    if (displaced) {
        region.sample(Region::Part::skin, spacing / 2, 1,
                      [&](const Vector& point, double /*volume*/) { cut = cut || covered(point); });
    }

    // Much of a mesh may be too thin for cells, and the rest must not take on its mass.
    const bool whole =
        !displaced && (region.mesh() == nullptr ||
                       region.volume() < 1.25 * cell_size.prod() * double(cells.size()));
    volume = whole ? region.volume() : 0;
    for (std::size_t k = 0; !whole && k < cells.size(); ++k)
        volume += cell_size.prod() * fullness_of(cells[k]).second;
}

std::size_t CellMesh::index_of(const Site& site) const {
    return (std::size_t(site.z()) * (counts_.y() + 1) + site.y()) * (counts_.x() + 1) + site.x();
}

bool CellMesh::on_lattice(const Site& site) const {
    return site.minCoeff() >= 0 && (counts_ - site).minCoeff() >= 0;
}

bool CellMesh::has_cell(const Site& site) const {
    return on_lattice(site) && filled_[index_of(site)];
}

std::uint32_t CellMesh::point_at(const Site& site) const {
    return on_lattice(site) ? indices_[index_of(site)] : no_point;
}

// Whether a cell is missing beside the point, other than beyond one of the shape's flat faces.
bool CellMesh::on_rough_face(const Site& site, const Frame& frame) const {
    for (int k = 0; k < corners(); ++k) {
        const Site cell = site - step_of(k);
        bool flush = false;
        for (int axis = 0; axis < dimensions; ++axis)
            flush |= frame.flat[axis] && (cell[axis] < 0 || cell[axis] == counts_[axis]);
        if (!flush && !has_cell(cell)) return true;
    }
    return false;
}

std::pair<double, double> CellMesh::fullness_of(const Site& cell) const {
    double least = std::numeric_limits<double>::infinity();
    double sum = 0;
    for (int k = 0; k < corners(); ++k) {
        Eigen::Matrix3d edges;
        edges.col(2) = Vector::UnitY();
        for (int axis = 0; axis < dimensions; ++axis) {
            edges.col(axis) =
                points[corner_of(cell, k | 1 << axis)] - points[corner_of(cell, k & ~(1 << axis))];
        }
        const double fullness = handedness_ * edges.determinant() / cell_size.prod();
        least = std::min(least, fullness);
        sum += fullness;
    }
    return {least, sum / corners()};
}

bool CellMesh::well_shaped_around(const Site& site) const {
    for (int k = 0; k < corners(); ++k) {
        const Site cell = site - step_of(k);
        if (has_cell(cell) && fullness_of(cell).first < least_fullness) return false;
    }
    return true;
}

// In small moves, so that no point uses up the room that its neighbours need.
void CellMesh::move_towards(const std::vector<std::pair<std::uint32_t, Vector>>& targets) {
    constexpr int rounds = 12;
    for (int round = 0; round < 2 * rounds; ++round) {
        for (const auto& [index, target] : targets) {
            const Vector was = points[index];
            points[index] += (target - was) / std::max(1, rounds - round);
            if (round >= rounds && !well_shaped_around(sites[index]))
                points[index] = was + (target - was) / 4;
            if (!well_shaped_around(sites[index])) points[index] = was;
        }
    }
}

CellMesh mesh_of_body(const Model& model, std::size_t body) {
    const std::vector<BodyDefinition>& bodies = model.scene.bodies;
    const Region region(bodies[body].shape, model.dimensions());
    std::vector<Region> later;
    model.displacer_tree.for_each_in(region.bounds(), [&](std::uint32_t k) {
        if (model.displacer_bodies[k] > body &&
            model.displacers[k].bounds().intersects(region.bounds()))
            later.push_back(model.displacers[k]);
    });
    return {model, region, later};
}

}  // namespace springtide
