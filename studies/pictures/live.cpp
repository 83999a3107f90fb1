#include "studies/pictures/live.hpp"

#include "engine/image/render/fields.hpp"
#include "engine/step/grid_layout.hpp"
#include "solvers/device_solver.hpp"
#include "studies/pictures/coarse_fluid.hpp"

namespace springtide {

Scenery scenery_with_grid(const Model& model) {
    const GridRequest grid = grid_for(model);
    Scenery scenery = scenery_of(model);
    scenery.grid_corner = grid.domain.min();
    scenery.cell_widths = GridLayout<double>(grid).cell_widths();
    return scenery;
}

void load_state(Renderer& renderer, const Model& model, Solver& solver,
                std::optional<Field> field) {
    const double time = solver.status().time;
    const auto* on_device = dynamic_cast<const DeviceSolver*>(&solver);
    if (on_device != nullptr && on_device->single_store() != nullptr && !is_optional(field)) {
        renderer.load(model, *on_device->single_store(), time, solver.status().sound_speed_gain,
                      on_device->broken_springs(), solver.wall_motions());
    } else {
        renderer.load(moment_of(model, time,
                                gather_state(model, solver, field, renderer.scenery().coarseness)));
    }
}

Particles gather_state(const Model& model, Solver& solver, std::optional<Field> field,
                       double coarseness) {
    Particles state = solver.capture(choice_for(field))();
    if (!model.ranks->several()) return state;
    return gather_coarsely(model, std::move(state), coarseness);
}

}  // namespace springtide
