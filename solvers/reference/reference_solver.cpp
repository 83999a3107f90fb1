#include "solvers/reference/reference_solver.hpp"

#include <algorithm>
#include <cmath>

#include "engine/model/defaults/sound_speed.hpp"
#include "engine/model/defaults/sound_speed_control.hpp"
#include "engine/model/diagnostics/orientations.hpp"
#include "engine/model/diagnostics/rigid_fit.hpp"
#include "engine/model/diagnostics/stress.hpp"
#include "engine/model/fluid/absorbers.hpp"
#include "solvers/reference/fluid/borrowing_equations.hpp"
#include "solvers/reference/fluid/compression.hpp"
#include "solvers/reference/fluid/coupling_equations.hpp"
#include "solvers/reference/fluid/flow_equations.hpp"
#include "solvers/reference/fluid/fluid_gauges.hpp"
#include "solvers/reference/fluid/outlet_equations.hpp"
#include "solvers/reference/fluid/saved_fluid.hpp"
#include "solvers/reference/fluid/stage_equations.hpp"
#include "solvers/reference/fluid/tension_equations.hpp"
#include "solvers/reference/solids/solid_equations.hpp"

namespace springtide {
namespace {

class ReferenceSolver final : public Solver, public Resumable, public MachineGauges {
  public:
    explicit ReferenceSolver(const Model& model)
        : first_model_(model),
          model_(model),
          state_(reference::fluid_of(model_)),
          air_(state_),
          equations_(model_, state_, air_),
          inlets_(model_) {
        equations_.densities.held_pressure = [this](std::size_t i) {
            return outlets_.pressure_on(equations_, i, status_.time);
        };
        find_forces();
        absorbers_.start(*this);
        orientations_.start(*this);
    }

    [[nodiscard]] const SolverStatus& status() const override { return status_; }

    void advance(double time, std::uint64_t most_steps) override {
        if (status_.fault || time <= status_.time || most_steps == 0) return;
        if (control_.is_due(status_)) follow_compression();
        const double remaining = time - status_.time;
        status_.substeps = 1;
        if (!model_.scene.simulation.time_step && !solids_.fluid_loads.empty())
            status_.substeps = model_.numerics.substeps_for(longest_fluid_step(),
                                                            solids_.longest_step(), remaining);
        double time_step =
            remaining / std::max(1.0, std::ceil(remaining / longest_step() * (1 - 1e-5)));

        if (status_.substeps == 1) {
            solids_.begin_step(status_.time + time_step, time_step);
            step_fluid(time_step, time, solids_.state);
            solids_.end_step(status_.time, time_step);
        } else {
            const std::vector<Vector> held = solids_.fluid_loads;
            borrowing_.begin_substeps();
            const auto [covered, mean] =
                solids_.take_substeps(status_.time, time_step, status_.substeps);
            time_step = covered;
            step_fluid(time_step, time, mean);
            solids_.kick_by_change(held, status_.time, time_step);
        }
        look_over_state();
        carry(time_step / 2);

        status_.time_step = time_step;
        ++status_.steps;
        if (status_.fault) return;
        if (status_.steps % steps_between_checks == 0 && absorbers_.follow(*this)) adopt_motions();
        orientations_.follow(*this);
    }

    std::vector<Rates> rates() override {
        std::vector<Rates> by_id(
            std::max<std::size_t>(model_.id_count(), state_.size() > 0 ? state_.id.back() + 1 : 0));
        for (std::size_t i = 0; i < structure_.size(); ++i)
            by_id[structure_.first_id + i].force = solids_.forces[i];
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
        const Particles all = capture()();
        Vector moment = Vector::Zero();
        double mass = 0;
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (all.object[i] != object) continue;
            moment += all.mass[i] * all.position[i];
            mass += all.mass[i];
        }
        return moment / mass;
    }

    Vector position_of(std::uint64_t id) override {
        const std::size_t i = id - structure_.first_id;
        if (i < structure_.size())
            return solids_.state.present[i] ? solids_.state.position[i] : Vector::Constant(NAN);
        const auto row = std::size_t(std::ranges::find(state_.id, id) - state_.id.begin());
        return row < state_.size() ? state_.position[row] : Vector::Constant(NAN);
    }

    std::vector<Vector> points_of(std::size_t object) override {
        const SolidObject& range = structure_.objects[object - model_.scene.fluids.size()];
        std::vector<Vector> points(range.count);
        for (std::uint32_t k = 0; k < range.count; ++k)
            points[k] = position_of(structure_.first_id + range.first + k);
        return points;
    }

    Load load_on(std::size_t owner, const Vector& about) override {
        // A thick fluid's velocities go back to the middle of the step, where the walls' are.
        const std::vector<Vector> velocities = state_.velocity;
        if (first_model_.numerics.viscous_stages > 1 &&
            std::ranges::any_of(model_.solids, &WallSolid::moves))
            kick(-status_.time_step / 2);
        Load load = equations_.load_on_owner(owner, about);
        state_.velocity = velocities;
        const std::size_t walls = model_.solids.size();
        return load += owner < walls ? solids_.load_on(owner, about)
                                     : borrowing_.handed_over_by(owner - walls, about).reversed();
    }

    [[nodiscard]] Motions wall_motions() const override { return absorbers_.motions(); }

    BodyMotion motion_of(std::size_t body) override {
        const SolidObject& points = structure_.objects[body];
        const reference::SolidState& state = solids_.state;
        const Vector centre = centre_at_rest(structure_, body);
        const Vector origin = state.position[points.first];
        PointSums sums;
        for (std::size_t i = points.first; i < points.first + points.count; ++i) {
            const double mass = state.present[i] ? structure_.mass[i] : 0;
            const Vector place = state.position[i] - origin;
            sums.mass += mass;
            sums.place += mass * place;
            sums.velocity += mass * state.velocity[i];
            sums.place_cross_velocity += mass * place.cross(state.velocity[i]);
            sums.place_by_rest += mass * place * (structure_.rest[i] - centre).transpose();
            sums.place_by_place += mass * place * place.transpose();
        }
        BodyMotion motion = motion_from(sums, model_.dimensions());
        motion.centre += origin;
        return motion;
    }

    [[nodiscard]] Vector orientation_of(std::size_t owner) const override {
        return orientations_.of(owner);
    }

    double tension_in(std::size_t body, std::size_t mooring) override {
        const std::vector<RigidBody>& bodies = structure_.rigid_bodies;
        const auto index = std::ranges::find(bodies, body, &RigidBody::body) - bodies.begin();
        return solids_.rigid[index].tension_in(model_.scene.bodies[body].moorings[mooring]);
    }

    JointReading read_joint(std::size_t joint) override { return solids_.read_joint(joint); }
    Load load_on_pin(const Pin& pin, const Vector& about) override {
        return solids_.load_on_pin(pin, about);
    }

    double fluid_in(const FluidBox& box) override {
        return reference::fluid_in(equations_.around, shifts_, box);
    }

    void save(SavedState& state) const override {
        save_status(status_, state);
        state.put("clock/fluid_peaks", std::vector{top_speed_, top_acceleration(), stiffening_});
        reference::save_fluid(model_, state_, air_, rates_, shifts_, state);
        solids_.save(state);
        borrowing_.save(state);
        inlets_.save(state);
        outlets_.save(state);
        equations_.films.save(state);
        control_.save(state);
        absorbers_.save(state);
        orientations_.save(state);
    }

    void restore(const SavedState& state) override {
        status_ = saved_status(state);
        model_.numerics = numerics_at(first_model_, status_.sound_speed_gain);
        control_.restore(state);
        absorbers_.restore(state);
        adopt_motions();
        const auto peaks = state.get<double>(
            state.has("clock/fluid_peaks") ? "clock/fluid_peaks" : "clock/peaks", 3);
        top_speed_ = peaks[0];
        stiffening_ = peaks[2];
        reference::restore_fluid(model_, state, state_, air_, rates_, shifts_);
        solids_.restore(state, status_.time, status_.time_step);
        borrowing_.restore(state);
        inlets_.restore(state);
        outlets_.restore(state);
        equations_.films.restore(state);
        // Pressures are not saved. Until the next step, probes read those of the saved velocities.
        begin_fluid_step(0, solids_.state);
        count_particles();
        if (state.has("clock/edited")) {
            for (auto& body : solids_.rigid) body.drift(0);
            find_forces();
        }
        orientations_.restore(state, *this);
    }

  private:
    std::function<Particles()> capture_with(FieldChoice fields) override {
        Particles state = state_;
        for (std::size_t row = model_.fluid_count(model_.particles); row < model_.particles.size();
             ++row) {
            const std::size_t i = model_.particles.id[row] - structure_.first_id;
            if (!solids_.state.present[i]) continue;
            state.append(model_.particles, row);
            state.position.back() = solids_.state.position[i];
            state.velocity.back() = solids_.state.velocity[i];
        }
        state.broken_springs = solids_.broken_springs();
        state.sound_speed_gain = status_.sound_speed_gain;
        state.wall_motions = wall_motions();
        for (std::size_t k = 0; k < model_.scene.joints.size(); ++k)
            state.joint_coordinates.push_back(read_joint(k).coordinate);
        for (std::size_t i = 0; fields.vorticity && i < state_.size(); ++i)
            state.vorticity.push_back(reference::vorticity_of(equations_.around, i));
        add_host_fields(first_model_, fields, state);
        for (std::size_t i = 0; fields.viscosity && i < state_.size(); ++i)
            state.viscosity[i] = equations_.densities.resistance(i).apparent;
        return [state] { return state; };
    }

    // The equations find each wall's motion in this solver's copy of the model.
    void adopt_motions() {
        for (std::size_t wall = 0; wall < absorbers_.motions().size(); ++wall)
            model_.scene.walls[wall].motion = absorbers_.motions()[wall];
    }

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

    [[nodiscard]] double top_acceleration() const {
        double top = 0;
        for (std::size_t i = 0; i < state_.size(); ++i) top = std::max(top, acceleration(i).norm());
        return top;
    }

    [[nodiscard]] double longest_fluid_step() const {
        const Numerics& numerics = model_.numerics;
        const double speed = std::max(top_speed_, solids_.top_speed());
        return std::min({status_.steps == 0 ? numerics.borrowing.first_step : never,
                         numerics.viscous_step,
                         numerics.courant_length / (numerics.fastest_sound + speed),
                         std::sqrt(numerics.fall_length / top_acceleration()),
                         numerics.forced_step / std::max(1.0, stiffening_ / 1.5)});
    }

    [[nodiscard]] double longest_step() const {
        if (model_.scene.simulation.time_step) return *model_.scene.simulation.time_step;
        const SubstepNumerics& substeps = model_.numerics.substeps;
        double step = solids_.longest_step();
        if (status_.substeps > 1)
            step = std::min(status_.substeps * substeps.share * step, substeps.longest_step);
        return std::min(longest_fluid_step(), step);
    }

    // All of the fluid's step but the second half of what shifting carries. It ends at `aim` or
    // before, and `solids` have the velocities that it meets.
    void step_fluid(double time_step, double aim, const reference::SolidState& solids) {
        status_.time = time_step == aim - status_.time ? aim : status_.time + time_step;
        const Particles returning = outlets_.survey(state_, status_.time, time_step);
        kick(time_step / 2);
        carry(time_step / 2);
        drift(time_step);
        for (std::size_t row = 0; row < returning.size(); ++row) state_.append(returning, row);
        status_.let_in += returning.size();
        inlets_.let_in(state_, status_, time_step);
        find_fluid_forces(time_step, solids);
        kick(time_step / 2);
        sample_at_lines();
    }

    void sample_at_lines() {
        solids_.lines.sample(equations_.around, [&](std::size_t i) { return acceleration(i); });
    }

    void kick(double duration) {
        for (std::size_t i = 0; i < state_.size(); ++i)
            state_.velocity[i] += duration * acceleration(i);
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
            if (reference::in_an_outlet(model_, position) ||
                outlets_.lets_out(position, status_.time)) {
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
    }

    void begin_fluid_step(double time_step, const reference::SolidState& solids) {
        equations_.begin(
            reference::boundary_points(model_, solids, inlets_.shares(), status_.time, time_step),
            status_.time, time_step);
    }

    // Each particle's new density and air depend on its neighbours' old ones.
    void advance_densities() {
        std::vector<double> densities(state_.size());
        reference::Air air;
        for (std::size_t i = 0; i < state_.size(); ++i) {
            const reference::Condition& next = equations_.densities.of(i);
            densities[i] = next.density;
            air.set(state_.id[i],
                    {next.air, next.suction, equations_.densities.resistance(i).stress});
            state_.air[i] = float(next.air);
        }
        state_.density = std::move(densities);
        air_ = std::move(air);
    }

    // Those of the present state, with no step.
    void find_forces() {
        find_fluid_forces(0, solids_.state);
        sample_at_lines();
        solids_.end_step(status_.time, 0);
        look_over_state();
    }

    void find_fluid_forces(double time_step, const reference::SolidState& solids) {
        formulas_.begin(status_.time, time_step);
        begin_fluid_step(time_step, solids);
        advance_densities();

        rates_.resize(state_.size());
        reference::TensionEquations tension(equations_);
        const Vector gain = model_.scene.simulation.gravity_gain(status_.time);
        for (std::size_t i = 0; i < state_.size(); ++i) {
            rates_[i] = equations_.rates(i);
            rates_[i].force += tension.force(i) +
                               reference::beach_force(model_, state_, i, time_step) +
                               state_.mass[i] * gain;
        }
        solids_.fluid_loads.assign(structure_.size(), Vector::Zero());
        reference::add_loads(equations_, std::vector<bool>(structure_.size(), true),
                             solids_.fluid_loads);
        borrowing_.hand_over(equations_, time_step, solids_.fluid_loads, rates_);
        for (std::size_t i = 0; i < state_.size(); ++i)
            rates_[i].force += formulas_.force_on_fluid(state_, i, rates_[i].force);
        outlets_.lead(equations_.around, rates_);
        reference::take_viscous_stages(equations_, rates_);
        stiffening_ = formulas_.stiffening();
        equations_.densities.end_step();
        inlets_.keep_pressures(equations_);
        if (time_step > 0) equations_.films.spread();
    }

    // Particles come in order of id, and the first fault stands.
    void look_at(std::uint64_t id, const Vector& velocity, double crushing) {
        if (status_.fault) return;
        if (crushing > 2) status_.fault = Fault{Fault::Kind::deformed, id};
        if (velocity.norm() > model_.numerics.speed_limit)
            status_.fault = Fault{Fault::Kind::speed, id};
        if (!velocity.allFinite()) status_.fault = Fault{Fault::Kind::not_finite, id};
    }

    void count_particles() {
        status_.particles =
            state_.size() + std::size_t(std::count(solids_.state.present.begin(),
                                                   solids_.state.present.end(), true));
    }

    void look_over_state() {
        count_particles();
        if (const auto id = solids_.unheld()) status_.fault = Fault{Fault::Kind::unheld, *id};
        top_speed_ = 0;
        for (std::size_t i = 0; i < state_.size(); ++i) {
            top_speed_ = std::max(top_speed_, state_.velocity[i].norm());
            look_at(state_.id[i], state_.velocity[i], 1 + model_.compression_of(state_, i));
        }
        solids_.for_each_velocity(
            [&](std::uint64_t id, const Vector& velocity) { look_at(id, velocity, 1); });
        shifts_.assign(state_.size(), {});
        for (std::size_t i = 0; model_.numerics.shifts() && i < state_.size(); ++i) {
            if (outlets_.holds(state_.position[i])) continue;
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
    reference::FormulaEquations formulas_{model_};
    reference::SolidEquations solids_{model_};
    reference::BorrowingEquations borrowing_{model_, solids_.rigid};
    reference::Inlets inlets_;
    reference::HeldOutlets outlets_{model_};
    Orientations orientations_{first_model_};
    Absorbers absorbers_{first_model_};
    std::vector<Rates> rates_;
    std::vector<reference::Shift> shifts_;
    std::vector<SamplePoint> points_;
    double top_speed_ = 0;   // of the fluid
    double stiffening_ = 0;  // of the forces on it
    SolverStatus status_;
};

}  // namespace

std::unique_ptr<Solver> make_reference_solver(const Model& model) {
    return std::make_unique<ReferenceSolver>(model);
}

}  // namespace springtide
