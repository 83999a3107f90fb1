#include "solvers/reference/reference_solver.hpp"

#include <algorithm>
#include <cmath>

#include "engine/model/sound_speed.hpp"
#include "engine/model/sound_speed_control.hpp"
#include "solvers/reference/compression.hpp"
#include "solvers/reference/contact_equations.hpp"
#include "solvers/reference/coupling_equations.hpp"
#include "solvers/reference/elastic_equations.hpp"
#include "solvers/reference/flow_equations.hpp"
#include "solvers/reference/rigid_equations.hpp"
#include "solvers/reference/saved_fluid.hpp"
#include "solvers/reference/shape_contact_equations.hpp"
#include "solvers/reference/tension_equations.hpp"

namespace springtide {
namespace {

class ReferenceSolver final : public Solver, public Resumable {
  public:
    explicit ReferenceSolver(const Model& model)
        : first_model_(model),
          model_(model),
          state_(reference::fluid_of(model_)),
          air_(state_),
          equations_(model_, state_, air_),
          solids_(model_, model_.particles),
          formulas_(model_),
          elastic_(model_, solids_, formulas_),
          contact_(model_, solids_),
          inlets_(model_) {
        for (const RigidBody& body : structure_.rigid_bodies)
            rigid_.emplace_back(model_, body, solids_);
        find_forces(0);
        look_over_state();
    }

    [[nodiscard]] const Status& status() const override { return status_; }

    void advance(double time, std::uint64_t most_steps) override {
        if (status_.fault || time <= status_.time || most_steps == 0) return;
        if (control_.is_due(status_)) follow_compression();
        const double remaining = time - status_.time;
        const double steps = std::max(1.0, std::ceil(remaining / longest_step() * (1 - 1e-5)));
        const double time_step = remaining / steps;

        const double peak = top_acceleration();
        kick(time_step / 2);
        carry(time_step / 2);
        status_.time = steps == 1 ? time : status_.time + time_step;
        drift(time_step);
        inlets_.let_in(state_, status_);
        find_forces(time_step, peak);
        kick(time_step / 2);
        look_over_state();
        carry(time_step / 2);

        status_.time_step = time_step;
        ++status_.steps;
    }

    std::function<Particles()> capture() override {
        Particles state = state_;
        for (std::size_t row = model_.fluid_count(model_.particles); row < model_.particles.size();
             ++row) {
            const std::size_t i = model_.particles.id[row] - structure_.first_id;
            if (!solids_.present[i]) continue;
            state.append(model_.particles, row);
            state.position.back() = solids_.position[i];
            state.velocity.back() = solids_.velocity[i];
        }
        state.broken_springs = elastic_.broken_springs();
        state.sound_speed_gain = status_.sound_speed_gain;
        return [state] { return state; };
    }

    std::vector<Rates> rates() override {
        std::vector<Rates> by_id(
            std::max<std::size_t>(model_.id_count(), state_.size() > 0 ? state_.id.back() + 1 : 0));
        for (std::size_t i = 0; i < structure_.size(); ++i)
            by_id[structure_.first_id + i].force = solid_forces_[i];
        for (std::size_t i = 0; i < state_.size(); ++i) by_id[state_.id[i]] = rates_[i];
        return by_id;
    }

    void watch(const std::vector<SamplePoint>& points) override { points_ = points; }

    std::vector<FieldSample> sample() override {
        std::vector<FieldSample> samples;
        samples.reserve(points_.size());
        for (const SamplePoint& point : points_)
            samples.push_back(model_.scene.fluids.empty() ? FieldSample()
                                                          : equations_.sample(point));
        return samples;
    }

    double front(std::size_t fluid, Direction direction) override {
        double furthest = std::numeric_limits<double>::quiet_NaN();
        for (std::size_t i = 0; i < state_.size(); ++i) {
            if (state_.object[i] == fluid)
                furthest = std::fmax(furthest, direction.vector().dot(state_.position[i]));
        }
        return direction.sign * furthest;
    }

    Vector centre_of(std::size_t object) override {
        const SolidObject& points = structure_.objects[object - model_.scene.fluids.size()];
        Vector moment = Vector::Zero();
        double mass = 0;
        for (std::size_t i = points.first; i < points.first + points.count; ++i) {
            if (!solids_.present[i]) continue;
            moment += structure_.mass[i] * solids_.position[i];
            mass += structure_.mass[i];
        }
        return moment / mass;
    }

    Vector position_of(std::uint32_t id) override {
        const std::size_t i = id - structure_.first_id;
        return solids_.present[i] ? solids_.position[i] : Vector::Constant(NAN);
    }

    std::vector<Vector> points_of(std::size_t object) override {
        const SolidObject& range = structure_.objects[object - model_.scene.fluids.size()];
        std::vector<Vector> points(range.count);
        for (std::uint32_t k = 0; k < range.count; ++k)
            points[k] = position_of(structure_.first_id + range.first + k);
        return points;
    }

    Vector force_on(std::size_t wall) override {
        Vector force = equations_.force_on(wall);
        if (wall < model_.solids.size()) force += shape_contact_.force_on(wall);
        return force;
    }

    void save(SavedState& state) const override {
        save_status(status_, state);
        state.put("clock/peaks", std::vector{top_speed_, top_acceleration(), stiffening()});
        reference::save_fluid(model_, state_, air_, rates_, shifts_, state);
        solids_.save(state);
        state.put_vectors("solids/force", solid_forces_);
        state.put("solids/broken_springs", elastic_.broken_springs());
        contact_.save(state);
        shape_contact_.save(state);
        state.put_one("clock/contact_rate", touches_.rate);
        reference::RigidEquations::save(rigid_, state);
        inlets_.save(state);
        equations_.films.save(state);
        control_.save(state);
    }

    void restore(const SavedState& state) override {
        status_ = saved_status(state);
        model_.numerics = numerics_at(first_model_, status_.sound_speed_gain);
        control_.restore(state);
        top_speed_ = state.get<double>("clock/peaks", 3)[0];
        reference::restore_fluid(model_, state, state_, air_, rates_, shifts_);
        solids_.restore(state);
        solid_forces_ = state.get_vectors("solids/force", structure_.size());
        elastic_.restore(state);
        formulas_.begin(status_.time, 0);
        contact_.restore(state);
        touches_ = reference::ContactLoads(model_);
        if (state.has("clock/contact_rate"))
            touches_.rate = state.get_one<double>("clock/contact_rate");
        shape_contact_.restore(state, status_.time, status_.time_step);
        for (std::size_t b = 0; b < rigid_.size(); ++b) rigid_[b].restore(state, b, rigid_.size());
        inlets_.restore(state);
        equations_.films.restore(state);
        // Pressures are not saved. Until the next step, probes read those of the saved velocities.
        begin_fluid_step(0);
        count_particles();
        if (!state.has("clock/edited")) return;
        for (auto& body : rigid_) body.drift(0);
        find_forces(0);
        look_over_state();
    }

  private:
    void follow_compression() {
        const double gain =
            control_.check(status_, reference::count_compressed(model_, state_, control_.levels()));
        if (gain == status_.sound_speed_gain) return;
        const Numerics next = numerics_at(first_model_, gain);
        reference::keep_pressures(model_, next, state_);
        model_.numerics = next;
        status_.sound_speed_gain = gain;
    }

    [[nodiscard]] Vector acceleration(std::size_t i) const {
        return rates_[i].force / state_.mass[i] + model_.scene.simulation.gravity;
    }

    // Calls visit(point, acceleration) for each point of a solid that is free to move.
    template <class Visit>
    void for_each_free_point(Visit visit) const {
        for (std::size_t i = 0; i < structure_.size(); ++i) {
            if (solids_.present[i] && structure_.is_free(i))
                visit(i, Vector(solid_forces_[i] / structure_.mass[i] +
                                model_.scene.simulation.gravity));
        }
    }

    [[nodiscard]] double top_acceleration() const {
        double top = 0;
        for (std::size_t i = 0; i < state_.size(); ++i) top = std::max(top, acceleration(i).norm());
        for_each_free_point(
            [&](std::size_t /*point*/, const Vector& rate) { top = std::max(top, rate.norm()); });
        for (const auto& body : rigid_) top = std::max(top, body.acceleration().norm());
        return top;
    }

    [[nodiscard]] double stiffening() const {
        return std::max(elastic_.stiffening(), formulas_.stiffening());
    }

    [[nodiscard]] double longest_step() const {
        if (model_.scene.simulation.time_step) return *model_.scene.simulation.time_step;
        const Numerics& numerics = model_.numerics;
        double step = std::min(numerics.viscous_step,
                               numerics.courant_length / (numerics.fastest_sound + top_speed_));
        step = std::min(step, std::sqrt(numerics.fall_length / top_acceleration()));
        return std::min({step, numerics.solid.step / std::max(1.0, stiffening() / 1.5),
                         numerics.solid.travel / top_speed_, 1 / touches_.rate});
    }

    void kick(double duration) {
        for (std::size_t i = 0; i < state_.size(); ++i)
            state_.velocity[i] += duration * acceleration(i);
        for_each_free_point(
            [&](std::size_t i, const Vector& rate) { solids_.velocity[i] += duration * rate; });
        for (auto& body : rigid_) body.kick(duration);
    }

    void carry(double duration) {
        for (std::size_t i = 0; i < state_.size(); ++i)
            state_.velocity[i] += duration * shifts_[i].acceleration;
    }

    // Moves the particles, wraps them around periodic axes, and drops those that leave the domain.
    void drift(double duration) {
        const Bounds& domain = model_.domain;
        std::size_t kept = 0;
        for (std::size_t i = 0; i < state_.size(); ++i) {
            const Vector position = model_.wrapped(
                state_.position[i] + duration * (state_.velocity[i] + shifts_[i].velocity));
            if (!domain.contains(position)) continue;
            if (reference::in_an_outlet(model_, position)) {
                ++status_.let_out;
                continue;
            }
            state_.id[kept] = state_.id[i];
            state_.object[kept] = state_.object[i];
            state_.mass[kept] = state_.mass[i];
            state_.velocity[kept] = state_.velocity[i];
            state_.density[kept] =
                state_.density[i] +
                duration * shifts_[i].compression * model_.scene.fluids[state_.object[i]].density;
            state_.position[kept++] = position;
        }
        state_.resize(kept);
        for_each_free_point([&](std::size_t i, const Vector& /*rate*/) {
            solids_.position[i] += duration * solids_.velocity[i];
            solids_.present[i] = model_.holds_solid(solids_.position[i]);
        });
        for (auto& body : rigid_) body.drift(duration);
    }

    void begin_fluid_step(double time_step) {
        equations_.begin(
            reference::boundary_points(model_, solids_, inlets_.layers(), status_.time, time_step),
            status_.time, time_step);
    }

    // Each particle's new density and air depend on its neighbours' old ones.
    void advance_densities() {
        std::vector<double> densities(state_.size());
        reference::Air air;
        for (std::size_t i = 0; i < state_.size(); ++i) {
            const reference::Condition& next = equations_.densities.of(i);
            densities[i] = next.density;
            air.set(state_.id[i], {next.air, next.suction});
            state_.air[i] = float(next.air);
        }
        state_.density = std::move(densities);
        air_ = std::move(air);
    }

    // `peak` is the greatest acceleration that the step began with.
    void find_forces(double time_step, double peak = 0) {
        const std::vector<bool> all(structure_.size(), true);
        solid_forces_.assign(structure_.size(), Vector::Zero());
        formulas_.begin(status_.time, time_step);
        elastic_.add_forces(all, time_step, solid_forces_);
        touches_ = reference::ContactLoads(model_);
        touches_.acceleration = peak;
        shape_contact_.add_loads(status_.time, time_step, touches_);
        contact_.add_loads(all, time_step, touches_);
        touches_.settle(structure_, solid_forces_);
        begin_fluid_step(time_step);
        advance_densities();

        rates_.resize(state_.size());
        reference::TensionEquations tension(equations_);
        const Vector gain = model_.scene.simulation.gravity_gain(status_.time);
        for (std::size_t i = 0; i < state_.size(); ++i) {
            rates_[i] = equations_.rates(i);
            rates_[i].force += tension.force(i) +
                               reference::beach_force(model_, state_, i, time_step) +
                               state_.mass[i] * gain;
            rates_[i].force += formulas_.force_on_fluid(state_, i, rates_[i].force);
        }
        reference::add_loads(equations_, all, solid_forces_);
        equations_.densities.end_step();
        for (std::size_t i = 0; i < structure_.size(); ++i) {
            solid_forces_[i] += structure_.mass[i] * gain;
            solid_forces_[i] += formulas_.force_on_solid(solids_, i, solid_forces_[i]);
        }
        for (std::size_t b = 0; b < rigid_.size(); ++b) {
            const auto& load = touches_.on_bodies[b];
            rigid_[b].take(solid_forces_, load.force, load.torque);
        }
        inlets_.keep_pressures(equations_);
        if (time_step > 0) equations_.films.spread();
    }

    // Particles come in order of id, and the first fault stands.
    void look_at(std::uint32_t id, const Vector& velocity, double squeeze) {
        top_speed_ = std::max(top_speed_, velocity.norm());
        if (status_.fault) return;
        if (squeeze > 2) status_.fault = Fault{Fault::Kind::deformed, id};
        if (velocity.norm() > model_.numerics.speed_limit)
            status_.fault = Fault{Fault::Kind::speed, id};
        if (!velocity.allFinite()) status_.fault = Fault{Fault::Kind::not_finite, id};
    }

    void count_particles() {
        status_.particles = state_.size() + std::size_t(std::count(solids_.present.begin(),
                                                                   solids_.present.end(), true));
    }

    void look_over_state() {
        count_particles();
        if (const auto id = touches_.unheld) status_.fault = Fault{Fault::Kind::unheld, *id};
        top_speed_ = 0;
        for (std::size_t i = 0; i < state_.size(); ++i)
            look_at(state_.id[i], state_.velocity[i], 1 + model_.compression_of(state_, i));
        for_each_free_point([&](std::size_t i, const Vector& /*rate*/) {
            look_at(structure_.first_id + std::uint32_t(i), solids_.velocity[i], 1);
        });
        for (const auto& body : rigid_) look_at(body.id(), body.fastest(), 1);
        shifts_.assign(state_.size(), {});
        for (std::size_t i = 0; model_.numerics.shifts() && i < state_.size(); ++i) {
            shifts_[i] = reference::shift_of(equations_.around, equations_.densities, i);
        }
    }

    const Model& first_model_;
    Model model_;  // The equations read this copy, whose numerics follow the sound speed.
    SoundSpeedControl control_{first_model_};
    const Structure& structure_ = *model_.structure;
    Particles state_;  // of the fluid
    reference::Air air_;
    reference::SphEquations equations_;
    reference::SolidState solids_;
    reference::FormulaEquations formulas_;
    reference::ElasticEquations elastic_;
    reference::ContactEquations contact_;
    std::vector<reference::RigidEquations> rigid_;
    reference::ShapeContactEquations shape_contact_{model_, solids_, rigid_};
    reference::ContactLoads touches_{model_};
    reference::Inlets inlets_;
    std::vector<Vector> solid_forces_;
    std::vector<Rates> rates_;
    std::vector<reference::Shift> shifts_;
    std::vector<SamplePoint> points_;
    double top_speed_ = 0;
    Status status_;
};

}  // namespace

std::unique_ptr<Solver> make_reference_solver(const Model& model) {
    return std::make_unique<ReferenceSolver>(model);
}

}  // namespace springtide
