// The samples through which fluid meets a body, and the room that bodies take from the fluid.
#include <algorithm>
#include <cmath>

#include "engine/model/solids/bodies.hpp"
#include "engine/model/solids/cell_mesh.hpp"

namespace springtide {
namespace {

// The surface that a cell lies under. Along an edge, the normals are averaged.
Face surface_over(const Region& region, const CellMesh& mesh, const CellMesh::Site& cell,
                  const Vector& centre, int layers, double spacing) {
    Face nearest{never, Vector::Zero()};
    const auto consider = [&](double depth, const Vector& outward) {
        if (depth > nearest.distance + spacing / 4) return;
        if (depth < nearest.distance - spacing / 4) nearest.outward.setZero();
        nearest = {std::min(depth, nearest.distance), nearest.outward + outward};
    };
    for (const Face& face : region.closed_faces(centre)) consider(-face.distance, face.outward);
    // Where a wall or another body has cut it, the cells end before the shape does.
    const double cut_short = nearest.distance - spacing;
    for (int side = 0; side < 2 * mesh.dimensions; ++side) {
        const int axis = side / 2;
        const int sign = side % 2 == 0 ? 1 : -1;
        int run = 1;
        while (run <= layers && mesh.has_cell(cell + sign * run * CellMesh::Site::Unit(axis)))
            ++run;
        const double depth = (run - 0.5) * mesh.cell_size[axis];
        if (run <= layers && depth < cut_short) consider(depth, sign * mesh.axes.col(axis));
    }
    return {std::max(nearest.distance, spacing / 10), nearest.outward.normalized()};
}

// The particles within a box, sorted along x.
class FluidFinder {
  public:
    FluidFinder(const Particles& fluid, const Bounds& within) {
        for (std::size_t i = 0; i < fluid.size(); ++i) {
            if (within.contains(fluid.position[i])) rows_.emplace_back(fluid.position[i].x(), i);
        }
        std::sort(rows_.begin(), rows_.end());
    }

    template <class Visit>
    void between(double from, double to, Visit visit) const {
        auto row = std::lower_bound(rows_.begin(), rows_.end(), std::pair{from, std::size_t{0}});
        for (; row != rows_.end() && row->first <= to; ++row) visit(row->second);
    }

  private:
    std::vector<std::pair<double, std::size_t>> rows_;
};

}  // namespace

void add_cell_samples(const Model& model, std::uint32_t body, const CellMesh& mesh,
                      Structure& structure) {
    const double spacing = model.scene.simulation.spacing;
    const int layers = model.numerics.wall_layers;
    const Region region(model.scene.bodies[body].shape, model.dimensions());
    for (const CellMesh::Site& cell : mesh.cells) {
        BodySample sample;
        sample.body = body;
        sample.corner_count = mesh.corners();
        Vector centre = Vector::Zero();
        Eigen::Matrix3d edges = Eigen::Matrix3d::Zero();
        for (int k = 0; k < mesh.corners(); ++k) {
            const Vector offset =
                mesh.points[mesh.corner_of(cell, k)] - mesh.points[mesh.corner_of(cell, 0)];
            sample.corners[k] = structure.objects.back().first + mesh.corner_of(cell, k);
            centre += mesh.points[mesh.corner_of(cell, k)] / mesh.corners();
            for (int axis = 0; axis < mesh.dimensions; ++axis)
                edges.col(axis) += ((k >> axis & 1) != 0 ? 1 : -1) * offset;
        }
        if (mesh.dimensions == 2) edges.col(2) = Vector::UnitY();
        Face surface = surface_over(region, mesh, cell, centre, layers, spacing);
        if (surface.distance > layers * spacing) continue;
        for (int axis = 0; axis < mesh.dimensions; ++axis) {
            const CellMesh::Site step = CellMesh::Site::Unit(axis);
            if (mesh.has_cell(cell + step) || mesh.has_cell(cell - step)) continue;
            sample.two_sided = true;
            surface.outward = mesh.axes.col(axis);
        }
        const int handedness = edges.determinant() > 0 ? 1 : -1;
        for (int axis = 0; axis < mesh.dimensions && surface.distance < spacing; ++axis) {
            const CellMesh::Site step = CellMesh::Site::Unit(axis);
            sample.exposed[axis] =
                handedness * (int(mesh.has_cell(cell - step)) - int(mesh.has_cell(cell + step)));
        }
        sample.depth = surface.distance;
        sample.normal = handedness * (edges.transpose() * surface.outward).normalized();
        structure.samples.push_back(sample);
    }
}

void add_sheet_samples(const Model& model, std::uint32_t body, Structure& structure) {
    for (const Facet& facet : structure.facets) {
        if (facet.body != body) continue;
        BodySample& sample = structure.samples.emplace_back();
        std::copy_n(facet.corners.begin(), 3, sample.corners.begin());
        sample.corner_count = model.dimensions();
        sample.body = body;
        sample.depth = structure.objects[body].thickness / 2;
        sample.two_sided = true;
    }
}

void part_fluid_from_sheets(Model& model) {
    const Structure& structure = *model.structure;
    const double spacing = model.scene.simulation.spacing;
    const double gap = sheet_standoff * spacing;
    Bounds sheets;
    for (const BodySample& sample : structure.samples) {
        if (sample.is_sheet()) sheets.extend(structure.rest[sample.corners[0]]);
    }
    if (sheets.isEmpty()) return;
    sheets.min().array() -= 3 * spacing;
    sheets.max().array() += 3 * spacing;
    Particles& particles = model.particles;
    const FluidFinder finder(particles, sheets);
    for (const BodySample& sample : structure.samples) {
        if (!sample.is_sheet()) continue;
        const auto corner = [&](int k) { return structure.rest[sample.corners[k]]; };
        const Vector side =
            model.dimensions() == 2 ? Vector::UnitY() : Vector(corner(2) - corner(0));
        const Vector normal = (corner(1) - corner(0)).cross(side).normalized();
        Vector centre = Vector::Zero();
        for (int k = 0; k < sample.corner_count; ++k) centre += corner(k) / sample.corner_count;
        finder.between(centre.x() - 2 * spacing, centre.x() + 2 * spacing, [&](std::size_t i) {
            const Vector offset = particles.position[i] - centre;
            const double height = offset.dot(normal);
            if (!model.is_fluid(particles.object[i]) || std::abs(height) >= gap ||
                (offset - height * normal).norm() >= spacing)
                return;
            // One that lies in the sheet goes to the same side, whatever its last bits say.
            const Vector moved =
                particles.position[i] + ((height > -1e-6 * spacing ? gap : -gap) - height) * normal;
            if (!model.inside_wall(moved, -spacing / 4)) particles.position[i] = moved;
        });
    }
}

}  // namespace springtide
