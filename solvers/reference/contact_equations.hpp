// The forces between soft bodies, from docs/solid-methods.md: every point against every face.
#pragma once

#include "engine/model/saved_state.hpp"
#include "engine/model/soft_surfaces.hpp"
#include "solvers/reference/contact_law.hpp"
#include "solvers/reference/periods.hpp"

namespace springtide::reference {

class ContactEquations {
  public:
    // It reads `state` as it is at each call.
    ContactEquations(const Model& model, const SolidState& state);

    // Only the loads on the `wanted` points come out whole.
    void add_loads(const std::vector<bool>& wanted, double time_step, ContactLoads& loads);

    void save(SavedState& state) const;
    void restore(const SavedState& state);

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
        double height, gap;
        Vector shares;
    };

    struct Memory {
        Vector slip = Vector::Zero();
        double felt = 0;  // m of overlap
    };

    [[nodiscard]] Pose pose_of(const Facet& facet, const std::vector<Vector>& points) const;
    [[nodiscard]] double thickness_behind(const Facet& facet,
                                          const std::vector<Vector>& points) const;
    [[nodiscard]] bool within_reach(const Vector& place, const Pose& pose) const;
    [[nodiscard]] bool is_cloth(std::size_t body) const;
    // Nothing unless the point lies over the facet, and may touch it.
    [[nodiscard]] std::optional<Touch> touch_of(const SoftPoint& point, const Vector& outward,
                                                std::size_t f, const Pose& pose) const;
    [[nodiscard]] Vector velocity_of(const SoftPoint& point, const Touch& touch) const;
    [[nodiscard]] ContactSpring spring_of(const SoftPoint& point, const Touch& touch) const;
    Memory add_touch(const SoftPoint& point, const Touch& touch, double time_step, Memory memory,
                     ContactLoads& loads) const;

    const Model& model_;
    const Structure& structure_;
    const SolidState& state_;
    double spacing_;
    SoftSurfaces surfaces_{model_};
    Periods periods_{model_};
    std::vector<Memory> memories_ = std::vector<Memory>(surfaces_.points.size());
};

}  // namespace springtide::reference
