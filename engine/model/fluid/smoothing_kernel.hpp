// The smoothing kernel on the host, for measurements that are made there.
#pragma once

#include <cmath>
#include <numbers>

#include "engine/model/model.hpp"

namespace springtide {

// Wendland's C2 function, 1/m³. It is zero beyond the support.
inline double smoothing_kernel(const Model& model, double distance) {
    const double h = model.numerics.smoothing_length;
    const double falloff = std::max(0.0, 1 - distance / (2 * h));
    const double peak = model.dimensions() == 2 ? 7 / (4 * h * h) : 21 / (16 * h * h * h);
    return peak / std::numbers::pi * falloff * falloff * falloff * falloff * (5 - 4 * falloff);
}

// The sum of volume × term(offset) over a lattice at the model's spacing, out to `radius`. It is
// what a sum over evenly packed particles gives for the integral of the term.
template <class Term>
double lattice_sum(const Model& model, double radius, Term term) {
    const double spacing = model.scene.simulation.spacing;
    const int reach = int(radius / spacing);
    const int reach_y = model.dimensions() == 2 ? 0 : reach;
    double sum = 0;
    for (int x = -reach; x <= reach; ++x) {
        for (int y = -reach_y; y <= reach_y; ++y) {
            for (int z = -reach; z <= reach; ++z) {
                const Vector offset = spacing * Vector(x, y, z);
                if (offset.norm() < radius) sum += term(offset);
            }
        }
    }
    return sum * std::pow(spacing, model.dimensions());
}

}  // namespace springtide
