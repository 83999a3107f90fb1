// All of a model's solids, under a given load of the fluid: their forces, and the parts of a step.
#pragma once

#include "engine/model/solids/bouncers.hpp"
#include "solvers/reference/solids/contact_equations.hpp"
#include "solvers/reference/solids/elastic_equations.hpp"
#include "solvers/reference/solids/joint_equations.hpp"
#include "solvers/reference/solids/line_equations.hpp"
#include "solvers/reference/solids/shape_contact_equations.hpp"

namespace springtide::reference {

class SolidEquations {
  public:
    // It reads the model's numerics as they are at each call.
    explicit SolidEquations(const Model& model);

    // The longest step that they could share with the fluid, s.
    [[nodiscard]] double longest_step() const;

    // A step is half a kick and the drift, and then the forces and the other half.
    // Each `time` is that of the step's end.
    void begin_step(double time, double time_step);
    void end_step(double time, double time_step, bool substep = false);

    // Takes substeps from `time` on, which cover at most `span`. It gives the time that they cover,
    // and the state with the mean velocities.
    std::pair<double, SolidState> take_substeps(double time, double span, std::uint32_t count);
    // The fluid's loads have changed from these, in a step of this length.
    void kick_by_change(const std::vector<Vector>& held, double time, double time_step);

    // Calls visit(id, velocity) for whatever moves.
    template <class Visit>
    void for_each_velocity(Visit visit) const {
        for_each_free_point([&](std::size_t i, const Vector& /*rate*/) {
            visit(structure_.first_id + i, state.velocity[i]);
        });
        for (const RigidEquations& body : rigid) visit(body.id(), body.fastest());
    }
    [[nodiscard]] double top_speed() const;
    [[nodiscard]] std::optional<std::uint32_t> unheld() const { return touches_.unheld; }
    [[nodiscard]] std::vector<std::uint32_t> broken_springs() const {
        return elastic_.broken_springs();
    }
    [[nodiscard]] Load load_on(std::size_t wall, const Vector& about) const {
        return shape_contact_.load_on(wall, about);
    }

    // As in MachineGauges.
    [[nodiscard]] JointReading read_joint(std::size_t joint) const;
    [[nodiscard]] Load load_on_pin(const Pin& pin, const Vector& about) const;

    void save(SavedState& saved) const;
    void restore(const SavedState& saved, double time, double time_step);

    SolidState state;
    std::vector<RigidEquations> rigid;
    LineEquations lines;
    std::vector<Vector> fluid_loads;  // by point; empty if a checkpoint has left them unknown
    std::vector<Vector> forces;       // by point, with those

  private:
    // Calls visit(point, acceleration) for each point that is free to move.
    template <class Visit>
    void for_each_free_point(Visit visit) const {
        for (std::size_t i = 0; i < structure_.size(); ++i) {
            if (state.present[i] && structure_.is_free(i))
                visit(i, Vector(forces[i] / structure_.mass[i] + model_.scene.simulation.gravity));
        }
    }

    [[nodiscard]] double top_acceleration() const;
    void kick(double duration);
    void carry_with_walls(double time, double time_step);
    void damp_ringing(double time_step);
    void damp_bounce(const BouncingBody& body);

    const Model& model_;
    const Structure& structure_ = *model_.structure;
    std::vector<BouncingBody> bouncing_ = bouncing_bodies(model_);
    FormulaEquations formulas_{model_};
    ElasticEquations elastic_{model_, state, formulas_};
    ContactEquations contact_{model_, state};
    ShapeContactEquations shape_contact_{model_, state, rigid};
    ContactLoads touches_{model_};
    std::vector<JointEquations> mechanisms_;
    std::vector<Vector> steady_forces_;  // of the bodies' points; empty except among substeps
    double first_acceleration_ = 0;      // the greatest, as the step began
};

}  // namespace springtide::reference
