#include "engine/model/setup/earlier_state.hpp"

#include <fmt/format.h>

#include <map>

#include "engine/base/errors.hpp"
#include "engine/model/diagnostics/rigid_fit.hpp"
#include "engine/model/setup/sampling.hpp"
#include "engine/model/shared_rows.hpp"
#include "engine/scene/formula.hpp"

namespace springtide {
namespace {

// In spacings, how far a point may be from where a body's shape says it is. A run in single
// precision stores positions to a ten-thousandth of one.
constexpr double point_slack = 0.01;

class Handover {
  public:
    Handover(const EarlierState& earlier, const std::vector<Region>& fluids, Model& model)
        : earlier_(earlier), fluids_(fluids), model_(model) {}

    void run() {
        model_.warnings.insert(model_.warnings.end(), earlier_.warnings.begin(),
                               earlier_.warnings.end());
        model_.structure = structure_;
        for (std::size_t k = 0; k < carried_.size(); ++k) carried_[k] = carry_solid(k);
        drop_broken_springs();

        Particles state = earlier_fluid();
        const std::size_t taken_over = state.size();
        const std::size_t first_solid = model_.first_solid_row();
        const Particles sampled = std::move(model_.particles);
        std::vector<std::size_t> group_ends{taken_over};
        for (std::size_t row = 0, object = 0; object < scene_.fluids.size(); ++object) {
            for (; row < first_solid && sampled.object[row] == object; ++row) {
                if (!earlier_.has_fluid[object]) state.append(sampled, row);
            }
            group_ends.push_back(state.size());
        }
        model_.particles = std::move(state);
        number_fluid(model_, group_ends);
        if (model_.particle_count() == 0 && structure_->first_id > 0)
            throw InputError(earlier_.place, "none of its fluid is left in this scene.");
        structure_->first_id = model_.particle_count();
        for (std::size_t row = first_solid; row < sampled.size(); ++row) {
            model_.particles.append(sampled, row);
            model_.particles.id.back() = structure_->first_id + row - first_solid;
        }
    }

  private:
    void warn(const std::string& text) { model_.warnings.push_back(earlier_.place + ": " + text); }

    // False if it starts where the scene puts it.
    bool carry_solid(std::size_t solid) {
        const std::optional<EarlierState::Solid>& old = earlier_.solids[solid];
        if (!old) return false;
        const SolidObject& object = structure_->objects[solid];
        const std::size_t index = scene_.fluids.size() + solid;
        const auto start_afresh = [&](std::string_view cause) {
            warn(fmt::format("\"{}\" starts where the scene puts it, since {}.",
                             scene_.object_names()[index], cause));
            return false;
        };
        const std::span rest = std::span(structure_->rest).subspan(object.first, object.count);
        const auto near = [&](const Vector& a, const Vector& b) {
            return (a - b).norm() < point_slack * spacing_;
        };
        if (!std::ranges::equal(rest, old->rest, near))
            return start_afresh("its shape has changed");
        if (old->position.size() < object.count) return start_afresh("part of it was lost");

        Particles& state = model_.particles;
        const std::size_t first = model_.first_solid_row() + object.first;
        const auto positions = state.position.begin() + std::ptrdiff_t(first);
        const auto velocities = state.velocity.begin() + std::ptrdiff_t(first);
        const std::vector<Vector> given(velocities, velocities + object.count);
        std::ranges::copy(old->position, positions);
        for (std::size_t k = 0; k < object.count; ++k) {
            if (!structure_->pinned[object.first + k] && !earlier_.has_new_velocity[index])
                state.velocity[first + k] = old->velocity[k];
        }
        if (solid >= scene_.bodies.size() || scene_.bodies[solid].model != BodyModel::rigid)
            return true;

        const auto rigid = std::ranges::find(structure_->rigid_bodies, solid, &RigidBody::body);
        if (rigid == structure_->rigid_bodies.end()) {
            if (std::ranges::equal(rest, old->position, near)) return true;
        } else {
            RigidBody placed = *rigid;
            if (start_as_its_points(model_, placed) < point_slack * spacing_) {
                if (earlier_.has_new_velocity[index]) set_motion(placed, *rigid, first);
                *rigid = placed;
                return true;
            }
        }
        std::ranges::copy(rest, positions);
        std::ranges::copy(given, velocities);
        return start_afresh("it is now pinned, hinged or rigid, and cannot be where it was");
    }

    // The scene's velocity and spin, at the place that the body has reached.
    void set_motion(RigidBody& placed, const RigidBody& given, std::size_t first) {
        placed.velocity = given.velocity;
        placed.spin = given.spin;
        Particles& state = model_.particles;
        for (std::size_t k = first; k < first + structure_->objects[given.body].count; ++k)
            state.velocity[k] = given.velocity + given.spin.cross(state.position[k] -
                                                                  placed.placement * given.origin);
    }

    void drop_broken_springs() {
        Springs& springs = structure_->springs;
        std::size_t solid = 0;
        std::erase_if(springs.list, [&](const Spring& spring) {
            while (spring.a >= structure_->objects[solid].first + structure_->objects[solid].count)
                ++solid;
            SolidObject& object = structure_->objects[solid];
            const bool broken = carried_[solid] &&
                                springs.materials[spring.material].breaking_strain > 0 &&
                                !earlier_.solids[solid]->whole_springs.contains(
                                    {spring.a - object.first, spring.b - object.first});
            object.springs -= std::size_t(broken);
            return broken;
        });
    }

    // False if something new is in the particle's place. One that is too near steps back.
    bool make_way(Vector& point) const {
        const double clearance = 0.3 * spacing_;
        for (std::size_t k = 0; k < model_.solids.size(); ++k) {
            if (earlier_.has_wall[k] || !model_.solids[k].contains(point, -clearance)) continue;
            if (model_.solids[k].contains(point)) return false;
            point = clear_of_walls(model_, point);
        }
        for (std::size_t k = 0; k < model_.displacers.size(); ++k) {
            const Region& body = model_.displacers[k];
            if (carried_[model_.displacer_bodies[k]] || !body.contains(point, clearance)) continue;
            if (body.contains(point)) return false;
            const Face face = body.face_within(point, clearance);
            point += std::max(0.0, clearance - face.distance) * face.outward;
        }
        for (std::size_t k = 0; k < fluids_.size(); ++k) {
            if (!earlier_.has_fluid[k] && fluids_[k].contains(point, spacing_ / 4)) return false;
        }
        return true;
    }

    Particles earlier_fluid() {
        const Particles& old = earlier_.fluid;
        const Numerics& numerics = model_.numerics;
        Particles state;
        std::size_t outside = 0;
        std::vector<double> inputs;
        for (std::size_t row = 0; row < old.size(); ++row) {
            Vector point = model_.wrapped(old.position[row]);
            const bool inside = model_.domain.contains(point);
            outside += std::size_t(!inside);
            if (!inside || !make_way(point)) continue;
            state.append(old, row);
            state.position.back() = point;
            // Under another sound speed it keeps its pressure and its volume.
            const double was = model_.compression_of(old, row);
            const double pressure =
                earlier_.bulk_modulus / numerics.bulk_modulus * numerics.pressure_at(was, 0);
            const double lowest = numerics.pressure_at(numerics.least_compression, 0);
            const double now = numerics.compression_at(std::max(pressure, lowest));
            state.compress(state.size() - 1, (now - was) / (1 + was));

            const FluidDefinition& fluid = scene_.fluids[old.object[row]];
            if (!earlier_.has_new_velocity[old.object[row]] || fluid.inlet) continue;
            state.velocity.back() = fluid.velocity;
            if (!fluid.velocity_field) continue;
            inputs = fluid.velocity_field->inputs;
            set_vector(inputs, slots::position, point);
            state.velocity.back() = fluid.velocity_field->vector_at(inputs);
        }
        outside = model_.ranks->sum(outside);
        if (outside > 0)
            warn(fmt::format("{} particles are outside simulation.domain, and are left out.",
                             outside));
        // An inlet with a profile has a stack for each site, so its few particles are found once.
        std::map<std::uint32_t, std::vector<Vector>> fresh;
        for (std::size_t row = 0; row < state.size(); ++row) {
            const std::uint32_t object = state.object[row];
            if (scene_.fluids[object].inlet &&
                fluids_[object].contains(state.position[row], spacing_))
                fresh[object].push_back(state.position[row]);
        }
        for (std::uint32_t object = 0; object < scene_.fluids.size(); ++object)
            fresh[object] = model_.ranks->join(fresh[object]);
        for (Inlet& inlet : model_.inlets)
            inlet.first_share = share_out(inlet, fresh[inlet.object]);
        return state;
    }

    // The next layer must follow one spacing behind the last, or a gap would open between them.
    [[nodiscard]] double share_out(const Inlet& inlet, const std::vector<Vector>& points) const {
        double sum = 0;
        double count = 0;
        for (const Vector& point : points) {
            const double along = inlet.direction.dot(point - inlet.sites[0]);
            const Vector site = point - along * inlet.direction;
            if (inlet.sites.size() == 1 && (site - inlet.sites[0]).norm() > spacing_ / 2) continue;
            if (along < -0.1 * spacing_ || along > 0.9 * spacing_ ||
                !fluids_[inlet.object].contains(site))
                continue;
            sum += along / spacing_;
            ++count;
        }
        // It is rounded, so that a resumed run finds the very same from its own first frame.
        return count == 0 ? 0 : std::max(0.0, std::round(64 * sum / count) / 64);
    }

    const EarlierState& earlier_;
    const std::vector<Region>& fluids_;
    Model& model_;
    const SceneDefinition& scene_ = model_.scene;
    double spacing_ = scene_.simulation.spacing;
    std::shared_ptr<Structure> structure_ = std::make_shared<Structure>(*model_.structure);
    std::vector<bool> carried_ = std::vector<bool>(structure_->objects.size());
};

}  // namespace

void widen_domain_for(const EarlierState& earlier, Model& model) {
    const SimulationDefinition& simulation = model.scene.simulation;
    if (simulation.domain) return;
    Bounds reached = model.domain;
    for (const Vector& point : earlier.fluid.position) reached.extend(point);
    reached = model.ranks->around(reached);
    // In whole supports, so that rounding in the file does not move the grid.
    const double step = model.numerics.search_radius;
    const auto beyond = [&](double gap) { return gap > 0 ? step * std::ceil(gap / step + 1) : 0; };
    for (int axis = 0; axis < 3; ++axis) {
        if (simulation.periodic[axis]) continue;
        model.domain.min()[axis] -= beyond(model.domain.min()[axis] - reached.min()[axis]);
        model.domain.max()[axis] += beyond(reached.max()[axis] - model.domain.max()[axis]);
    }
}

void take_over(const EarlierState& earlier, const std::vector<Region>& fluids, Model& model) {
    Handover(earlier, fluids, model).run();
}

}  // namespace springtide
