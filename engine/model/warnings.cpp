#include "engine/model/warnings.hpp"

#include <fmt/core.h>

namespace springtide {

void add_warnings(Model& model, const std::vector<Region>& fluids) {
    const Scene& scene = model.scene;
    const double stable = model.numerics.stable_step_at_rest();
    if (scene.simulation.time_step.value_or(0) > stable) {
        model.warnings.push_back(
            fmt::format("{}: time_step = {:g} s is above the stable {:.2g} s; remove it to let the "
                        "step adapt.",
                        scene.simulation.place, *scene.simulation.time_step, stable));
    }
    const auto warn_if_thin = [&](const Region& region, const auto& definition) {
        Vector sizes = region.bounds().sizes();
        if (model.dimensions() == 2) sizes.y() = sizes.x();
        if (sizes.minCoeff() >= scene.simulation.spacing * (1 - 1e-6)) return;
        model.warnings.push_back(
            fmt::format("{}: \"{}\" is {:.3g} m thick, less than the spacing, and is not resolved.",
                        definition.place, definition.name, sizes.minCoeff()));
    };
    for (std::size_t k = 0; k < fluids.size(); ++k) warn_if_thin(fluids[k], scene.fluids[k]);
    for (std::size_t k = 0; k < scene.walls.size(); ++k)
        warn_if_thin(model.solids[k].region, scene.walls[k]);
}

}  // namespace springtide
