#include "solvers/reference/solids/solid_equations.hpp"

#include <algorithm>
#include <cmath>

namespace springtide::reference {

SolidEquations::SolidEquations(const Model& model)
    : state(model, model.particles),
      lines(model, state),
      forces(model.structure->size(), Vector::Zero()),
      model_(model) {
    for (const RigidBody& body : structure_.rigid_bodies) rigid.emplace_back(model, body, state);
    for (Mechanism& mechanism : mechanisms_of(model))
        mechanisms_.emplace_back(model, std::move(mechanism), rigid);
}

double SolidEquations::top_speed() const {
    double top = 0;
    for_each_velocity([&](std::uint64_t /*id*/, const Vector& velocity) {
        top = std::max(top, velocity.norm());
    });
    return top;
}

double SolidEquations::top_acceleration() const {
    double top = 0;
    for_each_free_point(
        [&](std::size_t /*point*/, const Vector& rate) { top = std::max(top, rate.norm()); });
    for (const RigidEquations& body : rigid) top = std::max(top, body.acceleration().norm());
    return top;
}

double SolidEquations::longest_step() const {
    const Numerics& numerics = model_.numerics;
    const double stiffening = std::max(elastic_.stiffening(), formulas_.stiffening());
    return std::min({std::sqrt(numerics.fall_length / top_acceleration()),
                     numerics.solid.step / std::max(1.0, stiffening / 1.5),
                     numerics.solid.travel / top_speed(), 1 / touches_.rate});
}

void SolidEquations::kick(double duration) {
    for_each_free_point(
        [&](std::size_t i, const Vector& rate) { state.velocity[i] += duration * rate; });
    for (RigidEquations& body : rigid) body.kick(duration);
}

void SolidEquations::carry_with_walls(double time, double time_step) {
    for (const Pin& pin : structure_.pins) {
        if (!pin.to) continue;
        const auto wall = carrier_of(model_.scene, structure_, *pin.to).wall;
        if (!wall) continue;
        const Pose pose = pose_of_wall(model_, *wall, time, time_step / 2);
        for (const std::uint32_t i : pin.points) {
            const Vector arm =
                pose.turn * (structure_.rest[i] - model_.scene.walls[*wall].motion->pivot());
            state.position[i] = pose.origin + arm;
            state.velocity[i] = pose.velocity_at(arm);
        }
    }
}

void SolidEquations::begin_step(double time, double time_step) {
    first_acceleration_ = top_acceleration();
    kick(time_step / 2);
    for_each_free_point([&](std::size_t i, const Vector& /*rate*/) {
        state.position[i] += time_step * state.velocity[i];
        state.present[i] = model_.holds_solid(state.position[i]);
    });
    for (RigidEquations& body : rigid) body.drift(time_step);
    for (JointEquations& joints : mechanisms_) joints.close(time, time_step);
    carry_with_walls(time, time_step);
}

void SolidEquations::damp_ringing(double time_step) {
    const SubstepNumerics& substeps = model_.numerics.substeps;
    if (substeps.ringing_gain == 0) return;
    if (steady_forces_.empty())
        steady_forces_.assign(forces.begin(),
                              forces.begin() + std::ptrdiff_t(model_.body_points()));
    for (std::size_t i = 0; i < steady_forces_.size(); ++i) {
        steady_forces_[i] +=
            time_step / (time_step + substeps.ringing_memory) * (forces[i] - steady_forces_[i]);
        forces[i] += substeps.ringing_gain * (forces[i] - steady_forces_[i]);
    }
}

void SolidEquations::damp_bounce(const BouncingBody& body) {
    const auto press_on = [&](std::uint32_t i) { return touches_.on_points[i].force.norm(); };
    const auto mass_of = [&](std::uint32_t i) { return state.present[i] ? structure_.mass[i] : 0; };
    Vector push = Vector::Zero();
    double press = 0;
    double mass = 0;
    for (const std::uint32_t i : body.surface) {
        push += touches_.on_points[i].force;
        press += press_on(i);
        mass += mass_of(i);
    }
    if (push.norm() <= body.resting_push) return;
    const auto share_of = [&](std::uint32_t i) { return press_on(i) / press - mass_of(i) / mass; };
    Vector apart = Vector::Zero();
    Vector parting = Vector::Zero();
    double lightness = 1 / mass;
    for (const std::uint32_t i : body.surface) {
        apart += share_of(i) * state.position[i];
        parting += share_of(i) * state.velocity[i];
        lightness += std::pow(press_on(i) / press, 2) / structure_.mass[i];
    }
    const Vector axis = apart.normalized();
    const double most = body.spare * std::max(-push.dot(axis) - body.resting_push, 0.0);
    const double force = std::clamp(
        -model_.numerics.solid.contact_frequency * parting.dot(axis) / lightness, -most, most);
    for (const std::uint32_t i : body.surface) forces[i] += share_of(i) * force * axis;
}

void SolidEquations::end_step(double time, double time_step, bool substep) {
    const std::vector<bool> all(structure_.size(), true);
    forces.assign(structure_.size(), Vector::Zero());
    formulas_.begin(time, time_step);
    elastic_.add_forces(all, time_step, forces);
    substep ? damp_ringing(time_step) : steady_forces_.clear();
    touches_ = ContactLoads(model_);
    touches_.acceleration = first_acceleration_;
    shape_contact_.add_loads(time, time_step, touches_);
    contact_.add_loads(all, time_step, touches_);
    touches_.settle(structure_, forces);
    if (time_step > 0) {
        for (const BouncingBody& body : bouncing_) damp_bounce(body);
    }
    const Vector gain = model_.scene.simulation.gravity_gain(time);
    for (std::size_t i = 0; i < structure_.size(); ++i) {
        forces[i] += fluid_loads[i] + structure_.mass[i] * gain;
        forces[i] += formulas_.force_on_solid(state, i, forces[i]);
    }
    lines.add_loads(time, time_step, forces);
    for (std::size_t b = 0; b < rigid.size(); ++b) {
        auto& load = touches_.on_bodies[b];
        for (const std::uint32_t i : structure_.rigid_bodies[b].tied) {
            load.force += touches_.on_points[i].force;
            load.torque +=
                (state.position[i] - rigid[b].pose().origin).cross(touches_.on_points[i].force);
        }
        rigid[b].take(forces, load.force, load.torque);
        rigid[b].note_touch(load.frequency_squared > 0, time_step);
    }
    if (time_step > 0) kick(time_step / 2);
    for (JointEquations& joints : mechanisms_) {
        joints.kick(time, time_step);
        touches_.rate = std::max(touches_.rate, joints.rate());
    }
}

std::pair<double, SolidState> SolidEquations::take_substeps(double time, double span,
                                                            std::uint32_t count) {
    std::vector<Vector> travels(structure_.size(), Vector::Zero());
    double left = span;
    for (; count > 0 && !unheld(); --count) {
        const double longest = model_.numerics.substeps.share * longest_step();
        const double substep =
            left / std::max<double>(count, std::ceil(left / longest * (1 - 1e-5)));
        left -= substep;
        begin_step(time + span - left, substep);
        for (std::size_t i = 0; i < travels.size(); ++i) travels[i] += substep * state.velocity[i];
        end_step(time + span - left, substep, true);
    }
    SolidState mean = state;
    for (std::size_t i = 0; i < travels.size(); ++i) mean.velocity[i] = travels[i] / (span - left);
    return {span - left, std::move(mean)};
}

void SolidEquations::kick_by_change(const std::vector<Vector>& held, double time,
                                    double time_step) {
    std::vector<Vector> changes(held.size());
    for (std::size_t i = 0; i < held.size(); ++i) {
        changes[i] = fluid_loads[i] - held[i];
        forces[i] += changes[i];
    }
    for_each_free_point([&](std::size_t i, const Vector& /*rate*/) {
        state.velocity[i] += time_step / 2 * changes[i] / structure_.mass[i];
    });
    for (RigidEquations& body : rigid) body.kick_by_change(changes, time_step / 2);
    for (JointEquations& joints : mechanisms_) {
        joints.kick_by_change(time, time_step);
        touches_.rate = std::max(touches_.rate, joints.rate());
    }
}

JointReading SolidEquations::read_joint(std::size_t joint) const {
    std::optional<JointReading> reading;
    for (auto joints = mechanisms_.begin(); !reading; ++joints) reading = joints->read(joint);
    return *reading;
}

Load SolidEquations::load_on_pin(const Pin& pin, const Vector& about) const {
    Load load;
    for (const std::uint32_t i : pin.points)
        load.add(state.position[i] - about,
                 forces[i] + structure_.mass[i] * model_.scene.simulation.gravity);
    return load;
}

void SolidEquations::save(SavedState& saved) const {
    saved.put("clock/peaks", std::vector{top_speed(), top_acceleration(),
                                         std::max(elastic_.stiffening(), formulas_.stiffening())});
    saved.put_one("clock/contact_rate", touches_.rate);
    state.save(saved);
    elastic_.save(saved);
    saved.put_vectors("solids/force", forces);
    if (!fluid_loads.empty() && !model_.scene.fluids.empty())
        saved.put_vectors("solids/fluid_load", fluid_loads);
    if (!steady_forces_.empty()) saved.put_vectors("solids/steady_force", steady_forces_);
    saved.put("solids/broken_springs", broken_springs());
    contact_.save(saved);
    shape_contact_.save(saved);
    RigidEquations::save(rigid, saved);
    lines.save(saved);
    std::vector<double> rows(8 * model_.scene.joints.size());
    for (const JointEquations& joints : mechanisms_) joints.save(rows);
    if (!rows.empty()) saved.put("joints/state", std::move(rows), 8);
}

void SolidEquations::restore(const SavedState& saved, double time, double time_step) {
    const auto if_saved = [&](const std::string& name, std::size_t count) {
        return saved.has(name) ? saved.get_vectors(name, count) : std::vector<Vector>();
    };
    state.restore(saved);
    forces = saved.get_vectors("solids/force", structure_.size());
    fluid_loads = if_saved("solids/fluid_load", structure_.size());
    steady_forces_ = if_saved("solids/steady_force", model_.body_points());
    elastic_.restore(saved);
    formulas_.begin(time, 0);
    contact_.restore(saved);
    touches_ = ContactLoads(model_);
    if (saved.has("clock/contact_rate"))
        touches_.rate = saved.get_one<double>("clock/contact_rate");
    shape_contact_.restore(saved, time, time_step);
    for (std::size_t b = 0; b < rigid.size(); ++b) rigid[b].restore(saved, b, rigid.size());
    lines.restore(saved);
    for (JointEquations& joints : mechanisms_)
        joints.restore(saved.get<double>("joints/state", 8 * model_.scene.joints.size()), time);
}

}  // namespace springtide::reference
