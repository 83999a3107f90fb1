#include "engine/step/contact_constants.hpp"

#include <algorithm>

namespace springtide {

template <class Real>
typename kernels::Source<Real>::ContactConstants contact_constants(const Model& model,
                                                                   const GridLayout<Real>& layout,
                                                                   bool may_coast) {
    const double spacing = model.scene.simulation.spacing;
    const double facet_size = spacing * model.structure->facet_scale;
    const double frequency = model.numerics.solid.contact_frequency;
    const bool walls_move = std::ranges::any_of(model.solids, &WallSolid::moves);
    Vector key_steps = (96 / (contact_reach * facet_size) * layout.cell_widths()).array().floor();
    for (int axis = 0; axis < 3; ++axis) {
        if (model.scene.simulation.periodic[axis]) key_steps[axis] = 0;
    }
    return {.widths = to_vec3<Real>(layout.cell_widths()),
            .key_steps = to_vec3<Real>(key_steps),
            .metres_per_unit = Real(1 / layout.units_per_metre()),
            .frequency = Real(frequency),
            .damping = Real(2 * contact_damping_ratio),
            .energy = Real(model.numerics.solid.contact_energy),
            .restitution = Real(default_restitution),
            .lookahead = Real(contact_lookahead * spacing),
            .clearance = Real(may_coast ? contact_lookahead * spacing / 2 : 0),
            .longest_step = Real(std::min(walls_move ? never : model.numerics.solid.step, 1e20)),
            .hardens = int(!model.scene.simulation.time_step),
            .first_id = model.structure->short_id(0),
            .reach = Real(contact_reach * facet_size),
            .deepest = Real(contact_depth * spacing),
            .sheet_gap = Real(contact_sheet_gap * spacing),
            .kinship = Real(contact_kinship * facet_size),
            .easing = Real(contact_easing * spacing),
            .flat = int(model.dimensions() == 2)};
}

template kernels::Source<float>::ContactConstants contact_constants(const Model&,
                                                                    const GridLayout<float>&, bool);
template kernels::Source<double>::ContactConstants contact_constants(const Model&,
                                                                     const GridLayout<double>&,
                                                                     bool);

}  // namespace springtide
