// Folds a model's numbers and the grid's units into what the kernels of contact read.
#pragma once

#include "engine/step/particle_store.hpp"

namespace springtide {

template <class Real>
typename kernels::Source<Real>::ContactConstants contact_constants(const Model& model,
                                                                   const GridLayout<Real>& layout,
                                                                   bool may_coast = false);

// The kernels take the lower of two restitutions, so one that is not given is too high to count.
template <class Real>
typename kernels::Source<Real>::ContactMaterial material_of(double friction,
                                                            std::optional<double> restitution) {
    return {Real(friction), Real(restitution.value_or(2))};
}

}  // namespace springtide
