#include "engine/image/scenery/scenery.hpp"

#include "engine/image/scenery/shape_triangles.hpp"
#include "engine/image/scenery/skin.hpp"
#include "engine/model/solids/cell_mesh.hpp"

namespace springtide {
namespace {

PartKind kind_of(BodyModel model) {
    if (model == BodyModel::rigid) return PartKind::rigid;
    return model == BodyModel::cloth ? PartKind::cloth : PartKind::soft;
}

// The cells of a soft body in 2-D. Only its outline is kept in the model, so it is meshed again.
void fill_soft_body(const Model& model, std::size_t body, Scenery& scenery) {
    const CellMesh mesh = mesh_of_body(model, body);
    const std::uint32_t first = model.structure->objects[body].first;
    for (const CellMesh::Site& cell : mesh.cells) {
        const auto at = [&](int corner) { return first + mesh.corner_of(cell, corner); };
        scenery.triangles.push_back({at(0), at(1), at(3)});
        scenery.triangles.push_back({at(0), at(3), at(2)});
    }
}

void add_solids(const Model& model, Scenery& scenery) {
    const Structure& structure = *model.structure;
    const std::vector<BodyDefinition>& bodies = model.scene.bodies;
    const std::size_t fluids = model.scene.fluids.size();
    scenery.first_id = structure.first_id;
    scenery.solid_points = std::uint32_t(structure.size());
    scenery.points = structure.rest;
    for (std::size_t k = 0; k < structure.objects.size(); ++k) {
        scenery.point_parts.insert(scenery.point_parts.end(), structure.objects[k].count,
                                   std::uint32_t(fluids + k));
    }
    for (const Spring& spring : structure.springs.list) {
        scenery.springs.push_back({spring.a, spring.b});
        scenery.rest_lengths.push_back(spring.rest_length);
    }
    for (std::uint32_t body = 0; model.dimensions() == 3 && body < bodies.size(); ++body) {
        if (bodies[body].model == BodyModel::rigid || add_skin(model, body, scenery)) continue;
        for (const Facet& facet : structure.facets_of(body))
            scenery.triangles.push_back({facet.corners[0], facet.corners[1], facet.corners[2]});
    }
    for (std::size_t body = 0; body < bodies.size(); ++body) {
        const PartKind kind = kind_of(bodies[body].model);
        if (kind == PartKind::rigid)
            add_shape(Region(bodies[body].shape, model.dimensions()), fluids + body, scenery);
        if (kind == PartKind::soft && model.dimensions() == 2) fill_soft_body(model, body, scenery);
    }
}

Bounds first_bounds(const Model& model) {
    Bounds start;
    for (const Vector& point : model.particles.position) start.extend(point);
    start = model.ranks->around(start);
    for (const Inlet& inlet : model.inlets) {
        for (const Vector& site : inlet.sites) start.extend(site);
    }
    Bounds bounds = start;
    for (std::size_t k = 0; k < model.solids.size(); ++k) {
        const WallDefinition& wall = model.scene.walls[k];
        Bounds box = model.solids[k].region.bounds();
        if (wall.motion) box = sweep_of(*wall.motion, box, model.scene.simulation.horizon()).bounds;
        // A floor may be made far wider than what happens on it.
        const double room = 2 * (start.diagonal().norm() + box.exteriorDistance(start)) +
                            10 * model.scene.simulation.spacing;
        const Vector margin = Vector::Constant(room);
        if (!wall.container && model.scene.fluids.empty())
            box.clamp(Bounds(start.min() - margin, start.max() + margin));
        bounds.extend(box);
    }
    return bounds;
}

}  // namespace

Scenery scenery_of(const Model& model) {
    const SceneDefinition& scene = model.scene;
    Scenery scenery;
    scenery.dimensions = model.dimensions();
    scenery.spacing = scene.simulation.spacing;
    scenery.bounds = first_bounds(model);
    for (const FluidDefinition& fluid : scene.fluids)
        scenery.parts.push_back({fluid.name, PartKind::fluid, fluid.density});
    for (const BodyDefinition& body : scene.bodies)
        scenery.parts.push_back({body.name, kind_of(body.model)});
    for (const NetworkDefinition& network : scene.networks)
        scenery.parts.push_back({network.name, PartKind::network});
    if (!model.ranks->leads()) return scenery;  // Only rank 0 draws or writes the shapes.
    add_solids(model, scenery);
    for (std::size_t k = 0; k < scene.walls.size(); ++k) {
        const WallDefinition& wall = scene.walls[k];
        scenery.parts.push_back({wall.name, wall.container ? PartKind::container : PartKind::wall});
        add_shape(model.solids[k].region, scenery.parts.size() - 1, scenery);
    }
    if (!scenery.texture.empty()) scenery.texture.resize(scenery.triangles.size());
    return scenery;
}

WallPoses wall_poses_at(const Model& model, double time, const Motions& latest) {
    WallPoses poses(model.scene.walls.size(), Eigen::Isometry3d::Identity());
    for (std::size_t wall = 0; wall < poses.size(); ++wall) {
        const Motion* motion = model.wall_motion(wall, latest);
        if (motion == nullptr) continue;
        const Pose pose = motion->at(time);
        poses[wall].translate(pose.origin).rotate(pose.turn).translate(-motion->pivot());
    }
    return poses;
}

Moment moment_of(const Model& model, double time, Particles state) {
    std::vector<double> pressure(model.scene.fluids.empty() ? 0 : state.size());
    for (std::size_t i = model.fluid_count(state); i-- > 0;)
        pressure[i] = model.pressure_of(state, i);
    WallPoses walls = wall_poses_at(model, time, state.wall_motions);
    return {time, std::move(state), std::move(pressure), std::move(walls)};
}

}  // namespace springtide
