#include "engine/model/numerics.hpp"

#include <algorithm>
#include <cmath>

namespace springtide {

double Numerics::stable_step_at_rest() const {
    return std::min({courant_length / fastest_sound, viscous_step, solid.stable_step});
}

double Numerics::step_at_rest() const { return std::min(stable_step_at_rest(), solid.step); }

double Numerics::pressure_at(double compression, double air) const {
    const double held = compression < 0 && !holds_tension ? 1 - air : 1;
    return held * bulk_modulus / 7 * std::expm1(7 * std::log1p(compression));
}

double Numerics::compression_at(double pressure) const {
    return std::expm1(std::log1p(7 * pressure / bulk_modulus) / 7);
}

double Numerics::fluid_step_at_rest() const {
    return std::min({courant_length / fastest_sound, viscous_step, forced_step});
}

double Numerics::step_with(std::uint32_t count) const {
    if (count == 1) return step_at_rest();
    return std::min(
        {fluid_step_at_rest(), substeps.longest_step, count * substeps.share * solid.step});
}

std::uint32_t Numerics::substeps_for(double fluid_step, double solid_step, double time) const {
    if (substeps.most < substeps.least || !(solid_step < fluid_step)) return 1;
    const auto evenly = [&](double step) { return time / std::ceil(time / step * (1 - 1e-5)); };
    const double whole = evenly(std::min(fluid_step, substeps.longest_step));
    const double substep = substeps.share * solid_step;
    const double count =
        std::clamp(std::ceil(whole / substep), double(substeps.least), double(substeps.most));
    const double gain = std::min(whole, count * substep) / evenly(solid_step) *
                        (1 + substeps.cost) / (1 + count * substeps.cost);
    return gain > substeps.least_gain ? std::uint32_t(count) : 1;
}

}  // namespace springtide
