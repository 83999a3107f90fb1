// What a scene's forces can do to matter at rest in a box, for the defaults that depend on speed.
#pragma once

#include "engine/scene/scene.hpp"

namespace springtide {

struct Drive {
    // Each component, in m/s², as a uniform one that would do the same work across the box.
    Vector typical = Vector::Zero();
    double peak = 0;   // m/s²
    double curl = 0;   // 1/s², typical in the same way
    double speed = 0;  // m/s that they give in the whole run to what stays in one place

    // Its parts along some axes.
    [[nodiscard]] Vector along(const std::array<bool, 3>& axes) const {
        return typical.cwiseProduct(Vector(double(axes[0]), double(axes[1]), double(axes[2])));
    }
    // m²/s², along the axes that have ends.
    [[nodiscard]] double work_across(const Bounds& box, const std::array<bool, 3>& periodic) const {
        return (typical - along(periodic)).dot(box.sizes());
    }
    // The speed after a few turns round the box, m/s. Turbulence allows little more.
    [[nodiscard]] double stirring(const Bounds& box) const {
        const double size = box.sizes().maxCoeff();
        return std::sqrt(8 * std::min(curl * size / 2, typical.norm()) * size);
    }
};

// On the fluids, or else on the solids.
Drive drive_in(const SceneDefinition& scene, bool of_fluids, const Bounds& box);

}  // namespace springtide
