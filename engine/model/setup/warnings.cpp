#include "engine/model/setup/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "engine/geometry/mesh_region.hpp"
#include "engine/model/solids/tetrahedra.hpp"

namespace springtide {
namespace {

template <class Visit>
void for_each_shape(const SceneDefinition& scene, Visit visit) {
    for (const FluidDefinition& fluid : scene.fluids) visit(fluid.shape);
    for (const WallDefinition& wall : scene.walls) visit(wall.shape);
    for (const BodyDefinition& body : scene.bodies) visit(body.shape);
}

const Mesh* unscaled_mesh(const Shape& shape) {
    const auto* mesh = std::get_if<Mesh>(&shape);
    return mesh != nullptr && !mesh->scale_given ? mesh : nullptr;
}

bool warn_if_thin(Model& model, const Region& region, const std::string& place,
                  const std::string& name) {
    Vector sizes = region.bounds().sizes();
    if (model.dimensions() == 2) sizes.y() = sizes.x();
    if (sizes.minCoeff() >= model.scene.simulation.spacing * (1 - 1e-6)) return false;
    model.warnings.push_back(
        fmt::format("{}: \"{}\" is {:.3g} m thick, less than the spacing, and is not resolved.",
                    place, name, sizes.minCoeff()));
    return true;
}

// Even the smallest scene takes hours for this many.
void warn_of_endless_run(Model& model) {
    const SimulationDefinition& simulation = model.scene.simulation;
    const double step = model.longest_step();
    if (simulation.horizon() / step <= 1e10) return;
    model.warnings.push_back(fmt::format(
        "{}: {:g} s in steps of {:.2g} s is {:.2g} steps. Check the duration{}; the units are "
        "metres, kilograms and seconds.",
        simulation.place, simulation.horizon(), step, simulation.horizon() / step,
        simulation.time_step
            ? " and the time_step"
            : ", and any speed, stiffness or viscosity that is large or mass that is small"));
}

// For what a mesh encloses: a fluid, a body or the room in a container.
void warn_of_thin_parts(Model& model, const Shape& shape, const std::string& name) {
    const auto* mesh = std::get_if<Mesh>(&shape);
    if (mesh == nullptr) return;
    const double spacing = model.scene.simulation.spacing;
    const double area = MeshRegion(*mesh).area_thinner_than(spacing);
    if (area < std::pow(2 * spacing, model.dimensions() - 1)) return;
    model.warnings.push_back(
        fmt::format("{}: \"{}\" has parts thinner than the spacing, under {:.2g}% of its surface, "
                    "and they are not resolved.",
                    mesh->place, name, std::min(99.0, 100 * area / mesh->surface->area())));
}

void warn_of_thin_shapes(Model& model, const std::vector<Region>& fluids) {
    const SceneDefinition& scene = model.scene;
    for (std::size_t k = 0; k < fluids.size(); ++k) {
        const FluidDefinition& fluid = scene.fluids[k];
        if (!warn_if_thin(model, fluids[k], fluid.place, fluid.name))
            warn_of_thin_parts(model, fluid.shape, fluid.name);
    }
    for (std::size_t k = 0; k < scene.walls.size(); ++k) {
        const WallDefinition& wall = scene.walls[k];
        if (!warn_if_thin(model, model.solids[k].region, wall.place, wall.name) && wall.container)
            warn_of_thin_parts(model, wall.shape, wall.name);
    }
    for (const BodyDefinition& body : scene.bodies) {
        // Tetrahedra keep their thin parts, which only fluid may miss.
        if (scene.fluids.empty() && tetrahedra_of(scene, body) != nullptr) continue;
        if (body.model != BodyModel::cloth) warn_of_thin_parts(model, body.shape, body.name);
    }
}

// Whether each fluid has anything under it: a point of a body, or a wall that faces up.
std::vector<bool> fluids_over_something(const Model& model, const Vector& up) {
    const Vector across = up.unitOrthogonal() / (2 * model.scene.simulation.spacing);
    const auto column_of = [&](const Vector& point) {
        return std::pair(std::lround(across.dot(point)), std::lround(up.cross(across).dot(point)));
    };
    std::map<std::pair<long, long>, double> lowest;
    const auto add = [&](const Vector& point) {
        double& height = lowest.try_emplace(column_of(point), never).first->second;
        height = std::min(height, up.dot(point));
    };
    for (const WallParticle& wall : model.walls) {
        if (wall.normal.dot(up) > 0.05) add(wall.position);
    }
    for (const Vector& point : model.structure->rest) add(point);
    // An inlet that lies in a floor has taken the place of the floor's samples.
    for (const Inlet& inlet : model.inlets) {
        for (const Vector& site : inlet.sites) {
            const Vector behind = site - model.scene.simulation.spacing * inlet.direction;
            if (inlet.direction.dot(up) > 0.05 && model.inside_wall(behind))
                add(site - model.scene.simulation.spacing * up);
        }
    }

    // Other ranks may have the walls under a rank's fluid, so all of them test each batch of it.
    // The first batch usually decides.
    struct Point {
        Vector position;
        std::uint32_t fluid;
    };
    constexpr std::size_t batch = 1U << 14U;
    const Particles& particles = model.particles;
    const std::size_t count = model.first_solid_row();
    std::vector<bool> over(model.scene.fluids.size());
    for (std::size_t row = 0; model.ranks->any(row < count);) {
        std::vector<Point> points;
        for (; row < count && points.size() < batch; ++row) {
            if (!over[particles.object[row]])
                points.push_back({particles.position[row], particles.object[row]});
        }
        std::vector<std::uint32_t> found;
        for (const auto& [position, fluid] : model.ranks->join(points)) {
            const auto entry = over[fluid] ? lowest.end() : lowest.find(column_of(position));
            if (entry == lowest.end() || entry->second >= up.dot(position)) continue;
            over[fluid] = true;
            found.push_back(fluid);
        }
        for (const std::uint32_t fluid : model.ranks->join(found)) over[fluid] = true;
    }
    return over;
}

void warn_of_loose_fluid(Model& model) {
    const SceneDefinition& scene = model.scene;
    if (scene.fluids.empty() || model.numerics.balanced_gravity.isZero(0)) return;
    const Vector up = -model.numerics.balanced_gravity.normalized();
    const std::vector<bool> held = fluids_over_something(model, up);
    const std::vector<std::uint32_t>& objects = model.particles.object;
    for (std::uint32_t k = 0; k < held.size(); ++k) {
        const FluidDefinition& fluid = scene.fluids[k];
        const bool aimed = !scene.walls.empty() && !fluid.velocity.cross(up).isZero(0);
        if (held[k] || aimed || !model.ranks->any(std::ranges::find(objects, k) != objects.end()))
            continue;
        model.warnings.push_back(fmt::format(
            "{}: \"{}\" has nothing to hold it: there is no wall or body below it, so it will fall "
            "out of the domain. Add a [[wall]] with container = true.",
            fluid.place, fluid.name));
    }
}

// A tank that is modelled with its thickness is a solid, and its "inside" is only its sides.
void warn_of_odd_container(Model& model, const WallDefinition& wall, const MeshRegion& inside) {
    const Surface& surface = inside.surface();
    const double spacing = model.scene.simulation.spacing;
    const auto fluid =
        std::span(model.particles.position).first(model.fluid_count(model.particles));
    const auto any_fluid = [&](const auto& test) {
        return model.ranks->any(std::any_of(fluid.begin(), fluid.end(), test));
    };
    const Vector down = model.numerics.balanced_gravity.normalized();
    if (!any_fluid([&](const Vector& point) { return surface.encloses(point); })) {
        if (!any_fluid([&](const Vector& point) { return surface.bounds().contains(point); }))
            return;
        model.warnings.push_back(fmt::format(
            "{}: no fluid is inside the surface of \"{}\". If the mesh has the thickness of the "
            "tank's sides, it is a solid: remove container = true.",
            wall.place, wall.name));
        return;
    }
    for (const MeshFacet& patch : surface.exposed()->facets()) {
        if (patch.gap < 2 * spacing || patch.normal.dot(down) < 0.9) continue;
        const Vector at = patch.centre();
        model.warnings.push_back(
            fmt::format("{}: \"{}\" has a hole {:.2g} m wide near ({:.3g}, {:.3g}, {:.3g}) that "
                        "faces down, so fluid will drain from it.",
                        wall.place, wall.name, patch.gap, at.x(), at.y(), at.z()));
        return;
    }
}

}  // namespace

std::vector<std::string> doubts_about_units(const SceneDefinition& scene) {
    double others = 0;
    for_each_shape(scene, [&](const Shape& shape) {
        if (unscaled_mesh(shape) != nullptr) return;
        const Bounds bounds = Region(shape, scene.simulation.dimensions).bounds();
        others = std::max(others, bounds.sizes().maxCoeff());
    });
    std::vector<std::string> doubts;
    for_each_shape(scene, [&](const Shape& shape) {
        const Mesh* mesh = unscaled_mesh(shape);
        if (mesh == nullptr) return;
        const double size = mesh->surface->bounds().sizes().maxCoeff();
        if (size < 10 || (size < 4 * others && size < 1000 * scene.simulation.spacing)) return;
        doubts.push_back(fmt::format(
            "{}: \"{}\" is {:.4g} m across. If the file is in millimetres, set scale = 0.001; if "
            "it is in metres, set scale = 1.",
            mesh->place, mesh->file, size));
    });
    return doubts;
}

void add_warnings(Model& model, const std::vector<Region>& fluids) {
    const SceneDefinition& scene = model.scene;
    for (const std::string& doubt : doubts_about_units(scene)) model.warnings.push_back(doubt);
    const double stable = model.numerics.stable_step_at_rest();
    if (scene.simulation.time_step.value_or(0) > stable) {
        model.warnings.push_back(
            fmt::format("{}: time_step = {:g} s is above the stable {:.2g} s; remove it to let the "
                        "step adapt.",
                        scene.simulation.place, *scene.simulation.time_step, stable));
    }
    warn_of_endless_run(model);
    warn_of_thin_shapes(model, fluids);
    warn_of_loose_fluid(model);
    for (std::size_t k = 0; k < scene.walls.size(); ++k) {
        const MeshRegion* mesh = model.solids[k].region.mesh();
        if (mesh != nullptr && scene.walls[k].container)
            warn_of_odd_container(model, scene.walls[k], *mesh);
    }
}

}  // namespace springtide
