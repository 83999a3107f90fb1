// Totals over a state.
#pragma once

#include "engine/model/solver.hpp"

namespace springtide {

// In 2-D, per metre along y.
struct Diagnostics {
    double kinetic_energy = 0;         // J
    double potential_energy = 0;       // J; zero at the origin
    double elastic_energy = 0;         // J; in compressed fluid, springs, elements and joints
    Vector momentum = Vector::Zero();  // kg m/s

    [[nodiscard]] double energy() const {
        return kinetic_energy + potential_energy + elastic_energy;
    }
    Diagnostics& operator+=(const Diagnostics& other) {
        kinetic_energy += other.kinetic_energy;
        potential_energy += other.potential_energy;
        elastic_energy += other.elastic_energy;
        momentum += other.momentum;
        return *this;
    }
};

// Over all ranks, of which rank 0 alone must have the solids in its state.
Diagnostics diagnose(const Model& model, const Particles& state);

}  // namespace springtide
