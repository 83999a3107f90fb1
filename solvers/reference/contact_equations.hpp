// The forces of contact, from docs/solid-methods.md: every point against every wall and every face.
#pragma once

#include "solvers/reference/periods.hpp"
#include "solvers/reference/solid_state.hpp"

namespace springtide::reference {

class ContactEquations {
  public:
    // It reads `state` as it is at each call.
    ContactEquations(const Model& model, const SolidState& state);

    // Walls lie as they do at `time`, and move as they did half a step before.
    void set_time(double time, double time_step);

    // Only the forces on the `wanted` points come out whole.
    void add_forces(const std::vector<bool>& wanted, double time_step, std::vector<Vector>& forces);

    [[nodiscard]] Vector force_on(std::size_t wall) const;

    void save(SavedState& state) const {
        state.put_vectors("solids/wall_slip", wall_slips_);
        std::vector<double> rows;
        for (std::size_t i = 0; i < body_slips_.size(); ++i) {
            const Vector& slip = body_slips_[i];
            rows.insert(rows.end(), {slip.x(), slip.y(), slip.z(), felt_overlaps_[i]});
        }
        state.put("solids/body_slip", std::move(rows), 4);
    }

    // A device saves no slips of a kind of contact that the scene cannot have.
    void restore(const SavedState& state) {
        if (state.has("solids/wall_slip"))
            wall_slips_ = state.get_vectors("solids/wall_slip", wall_slips_.size());
        if (!state.has("solids/body_slip")) return;
        const auto rows = state.get<double>("solids/body_slip", 4 * body_slips_.size());
        for (std::size_t i = 0; i < body_slips_.size(); ++i) {
            body_slips_[i] = Vector(&rows[4 * i]);
            felt_overlaps_[i] = rows[4 * i + 3];
        }
    }

  private:
    // A facet as it lies now.
    struct Pose {
        Vector centre;
        Vector normal;
        bool usable;
    };

    struct Touch {
        std::size_t facet;
        Vector normal;
        double overlap;
        Vector shares;
    };

    [[nodiscard]] Pose pose_of(const Facet& facet, const std::vector<Vector>& points) const;
    [[nodiscard]] bool within_reach(std::size_t i, const Pose& pose) const;
    [[nodiscard]] bool is_cloth(std::size_t body) const;
    [[nodiscard]] double mass_of(std::size_t i) const {
        return structure_.mass[i] * structure_.objects[object_[i]].heft;
    }
    [[nodiscard]] double push(double overlap, double receding) const;
    [[nodiscard]] Vector friction(const Vector& normal, const Vector& velocity, double limit,
                                  double time_step, Vector& slip) const;
    [[nodiscard]] Vector wall_force(std::size_t i, std::size_t first_wall, std::size_t end_wall,
                                    double time_step, Vector& slip) const;
    [[nodiscard]] std::optional<Touch> touch_of(std::size_t i, const Vector& outward,
                                                const std::vector<Pose>& poses) const;
    // Gives the overlap that is felt.
    double add_touch(std::size_t i, const Touch& touch, double time_step, Vector& slip,
                     std::vector<Vector>& forces) const;

    const Model& model_;
    const Structure& structure_;
    const SolidState& state_;
    double spacing_;
    double time_ = 0;
    double middle_ = 0;
    std::vector<std::optional<DistanceField>> fields_;  // of each wall
    Periods periods_{model_};
    std::vector<std::size_t> object_;    // of each point
    std::vector<std::size_t> touchers_;  // the points on a surface or in a network
    std::vector<Vector> wall_slips_;
    std::vector<Vector> body_slips_;
    std::vector<double> felt_overlaps_;
};

}  // namespace springtide::reference
