#include <algorithm>

#include "engine/model/fluid/flows.hpp"
#include "engine/model/shared_rows.hpp"
#include "engine/scene/formula.hpp"

namespace springtide {
namespace {

void add_inlet(Model& model, std::uint32_t object) {
    const FluidDefinition& fluid = model.scene.fluids[object];
    const double spacing = model.scene.simulation.spacing;
    const Formula* const field = fluid.velocity_field.get();
    const bool has_profile = field != nullptr && field->uses_any(slots::position, 3);
    const std::size_t first = model.inlets.size();
    struct Site {
        Vector position;
        double mass;
    };
    std::vector<Site> sites;
    for (std::size_t i = 0; i < model.particles.size(); ++i) {
        if (model.particles.object[i] == object)
            sites.push_back({model.particles.position[i], model.particles.mass[i]});
    }
    for (const Site& site : model.ranks->join(sites)) {
        if (has_profile || model.inlets.size() == first) model.inlets.emplace_back();
        model.inlets.back().sites.push_back(site.position);
        model.inlets.back().mass = site.mass;
    }
    for (Inlet& inlet : std::span(model.inlets).subspan(first)) {
        inlet.object = object;
        inlet.direction = fluid.inflow;
        inlet.stop = fluid.stop;
        if (field != nullptr && field->expression.uses(slots::time))
            inlet.unsteady = fluid.velocity_field;
        const bool is_given = field == nullptr || inlet.unsteady;
        inlet.velocity = is_given ? fluid.velocity : field->vector_at(0, inlet.sites[0]);
        inlet.layers_per_second = (is_given ? inlet.velocity.norm()
                                            : std::max(0.0, inlet.velocity.dot(inlet.direction))) /
                                  spacing;
    }
    const Region layer(fluid.shape, model.dimensions());
    const Vector middle = layer.bounds().center();
    std::erase_if(model.walls, [&](const WallParticle& particle) {
        const double behind = fluid.inflow.dot(middle - particle.position);
        return behind > 0 && behind < (model.numerics.wall_layers + 1) * spacing &&
               layer.contains(particle.position + behind * fluid.inflow);
    });
}

// The walls across the opening lose their samples behind the face.
void open_walls(Model& model, const OutletFace& face) {
    const double spacing = model.scene.simulation.spacing;
    std::erase_if(model.walls, [&](const WallParticle& particle) {
        const double depth = face.depth_of(particle.position);
        return depth >= 0 &&
               !model.inside_wall(particle.position - (depth + spacing / 2) * face.normal);
    });
}

// A wall that ends at the face goes on beside the buffer. Its samples near the end may face the
// wrong way, so they are replaced too, by repeating a layer from further back.
void lead_walls_past(Model& model, const OutletFace& face) {
    const double spacing = model.scene.simulation.spacing;
    const double back = model.numerics.wall_layers * spacing;
    const double reach =
        std::hypot(face.half_size[0], model.dimensions() == 2 ? 0 : face.half_size[1]) + back;
    const auto depth_of = [&](const WallParticle& particle) {
        const Vector arm = particle.position - face.centre;
        return arm.cross(face.normal).norm() < reach ? face.normal.dot(arm) : -never;
    };
    std::vector<WallParticle> layer;
    std::vector<bool> ends(model.solids.size());
    for (const WallParticle& particle : model.walls) {
        const double depth = depth_of(particle);
        if (depth >= -back || depth < -back - spacing ||
            std::abs(particle.normal.dot(face.normal)) > 0.1)
            continue;
        layer.push_back(particle);
        const Vector on_face = particle.position - depth * face.normal;
        if (model.solids[particle.wall].contains(on_face - spacing / 2 * face.normal) &&
            !model.inside_wall(on_face + spacing / 2 * face.normal))
            ends[particle.wall] = true;
    }
    for (std::size_t wall = 0; wall < ends.size(); ++wall)
        ends[wall] = model.ranks->any(ends[wall]);
    std::erase_if(model.walls, [&](const WallParticle& particle) {
        return ends[particle.wall] && depth_of(particle) >= -back &&
               depth_of(particle) < face.buffer + spacing;
    });
    for (WallParticle particle : layer) {
        while (ends[particle.wall] &&
               face.normal.dot(particle.position - face.centre) < face.buffer) {
            particle.position += spacing * face.normal;
            if (model.domain.contains(particle.position)) model.walls.push_back(particle);
        }
    }
    std::ranges::stable_sort(model.walls, {}, &WallParticle::wall);
}

// The last layer of the fluid at the face is repeated to the end of the buffer.
void fill_buffer(Model& model, const OutletFace& face) {
    const double spacing = model.scene.simulation.spacing;
    const Particles& old = model.particles;
    const auto depth_of = [&](std::size_t row) {
        const double depth = face.normal.dot(old.position[row] - face.centre);
        return face.faces(old.position[row]) && depth < face.end ? depth : -never;
    };
    double last = -spacing;
    for (std::size_t row = 0; row < old.size(); ++row) {
        if (depth_of(row) < face.buffer) last = std::max(last, depth_of(row));
    }
    last = model.ranks->most(last);
    Particles filled;
    for (std::size_t row = 0; row < old.size(); ++row) {
        const double depth = depth_of(row);
        if (depth >= face.buffer) continue;
        const bool repeats = depth > last - spacing / 2;
        for (int layer = 0; layer == 0 || (repeats && depth + layer * spacing < face.buffer);
             ++layer) {
            filled.append(old, row);
            filled.position.back() += layer * spacing * face.normal;
        }
    }
    model.particles = std::move(filled);
    number_fluid(model);
}

}  // namespace

void open_inlets_and_outlets(Model& model) {
    const SceneDefinition& scene = model.scene;
    for (std::uint32_t object = 0; object < scene.fluids.size(); ++object) {
        if (scene.fluids[object].inlet) add_inlet(model, object);
    }
    for (const OutletDefinition& outlet : scene.outlets) {
        if (outlet.face) {
            open_walls(model, *outlet.face);
            lead_walls_past(model, *outlet.face);
            fill_buffer(model, *outlet.face);
            continue;
        }
        const Region region(outlet.shape, model.dimensions());
        std::erase_if(model.walls, [&](const WallParticle& particle) {
            return region.contains(particle.position);
        });
    }
}

std::size_t outlet_sites(const SceneDefinition& scene) {
    std::size_t count = 0;
    for (const OutletDefinition& outlet : scene.outlets)
        count += outlet.face ? outlet.face->sites.size() : 0;
    return count;
}

std::size_t fluid_capacity(const Model& model) {
    const std::size_t at_first = model.fluid_count(model.particles) + model.fluid_elsewhere;
    const std::size_t sites = model.inlet_sites() + outlet_sites(model.scene);
    double added = sites > model.inlet_sites() ? never : 0;
    for (const Inlet& inlet : model.inlets)
        added += std::ceil(inlet.layers_at(model.scene.simulation.horizon())) *
                 double(inlet.sites.size());
    if (added == 0) return at_first + sites;
    Vector sizes = model.domain.sizes();
    if (model.dimensions() == 2) sizes.y() = 1;
    // A duct that is full takes in only what compression and its buffers make room for.
    const double room = model.scene.sph.fills_duct
                            ? 0.15 * double(at_first) + double(sites) * model.inlet_layers()
                            : 1.1 * sizes.prod() / model.mean_volume;
    return at_first + std::size_t(std::min(added, room)) + sites;
}

}  // namespace springtide
