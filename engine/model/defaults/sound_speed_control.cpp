#include "engine/model/defaults/sound_speed_control.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/model/defaults/sound_speed.hpp"

namespace springtide {
namespace {

constexpr std::size_t level_count = 20;
constexpr double tolerated_compression = 0.01;
// A rise aims a little under what is tolerated, so that one is enough.
constexpr double aimed_compression = 0.008;

// How much of the fluid is above a level. The less, the longer it must last.
enum class Extent { widespread, local, spot };
constexpr std::array extents{Extent::widespread, Extent::local, Extent::spot};

// The particles that make up an extent. A breaking wave compresses about 1% of them.
double count_for(Extent extent, double fluid, int dimensions) {
    // About half of one support. Fewer may merely be caught in a corner.
    const double few = dimensions == 2 ? 25 : 50;
    if (extent == Extent::widespread)
        return std::max({0.05 * fluid, std::min(few, fluid / 2), 1.0});
    return extent == Extent::local ? std::max(0.002 * fluid, few) : few;
}

// The sound speed never falls again, so a large error is mended in stages that cannot overshoot.
constexpr double largest_rise = 3;
// No stiffness relieves sealed fluid that a prescribed motion squeezes, so the rises must end.
constexpr double largest_gain = 64;

double level_at(std::size_t k) { return 1.1 * tolerated_compression * std::pow(1.2, double(k)); }

// How many crossings of sound a level must last. An impact at the expected speed compresses fluid
// by 10% until sound has gone there and back, and a stiffer fluid would only be hit harder. A
// splash keeps some part a little compressed while the flow crosses the scene, which takes ten
// crossings of sound. Among very many particles, it also keeps a few much compressed.
double patience(double level, Extent extent) {
    const bool beyond_impacts = level > 0.12;
    const double impact = beyond_impacts ? 1.5 : 2.5;
    if (extent == Extent::widespread) return impact;
    const double splash = std::max(impact, 10 / (level / tolerated_compression - 1));
    return extent == Extent::local ? splash : std::max(splash, beyond_impacts ? 5.0 : 20.0);
}

}  // namespace

SoundSpeedControl::SoundSpeedControl(const Model& model) : model_(model) { reset(); }

void SoundSpeedControl::reset() {
    checked_at_ = 0;
    exposures_.assign(extents.size() * level_count, 0);
}

std::vector<double> SoundSpeedControl::levels() const {
    std::vector<double> levels(level_count);
    for (std::size_t k = 0; k < level_count; ++k) levels[k] = level_at(k);
    return levels;
}

bool SoundSpeedControl::is_due(const SolverStatus& status) const {
    return !model_.scene.fluids.empty() && !model_.scene.sph.sound_speed && !status.fault &&
           status.steps % steps_between_checks == 0 && status.time > checked_at_ &&
           status.sound_speed_gain < largest_gain;
}

double SoundSpeedControl::check(const SolverStatus& status, std::span<const double> counts) {
    const Numerics& first = model_.numerics;
    const double gain = status.sound_speed_gain;
    // One check sees one instant, so it never counts for more than one crossing.
    const double crossings =
        std::min(1.0, (status.time - checked_at_) * gain * first.sound_speed / first.sound_path);
    checked_at_ = status.time;

    const double fluid = double(status.particles) - double(model_.structure->size());
    bool rises = false;
    double lasting = 0;  // The highest level that is at least halfway to a rise.
    double above = 0;
    for (std::size_t k = level_count; k-- > 0;) {
        above += counts[k];
        for (const Extent extent : extents) {
            double& exposure = exposures_[std::size_t(extent) * level_count + k];
            const bool exceeded = above >= count_for(extent, fluid, model_.dimensions());
            exposure = std::max(0.0, exposure + (exceeded ? crossings : -crossings));
            const double needed = patience(level_at(k), extent);
            rises = rises || exposure >= needed;
            if (exposure >= needed / 2) lasting = std::max(lasting, level_at(k));
        }
    }
    if (!rises) return gain;
    std::ranges::fill(exposures_, 0.0);
    const double rise = std::min(std::sqrt(lasting / aimed_compression), largest_rise);
    return stable_gain(gain, std::min(gain * rise, largest_gain));
}

// A scene's fixed time step must stay stable, with room for the flow's own speed.
double SoundSpeedControl::stable_gain(double present, double wanted) const {
    const std::optional<double>& step = model_.scene.simulation.time_step;
    while (step && wanted > present &&
           numerics_at(model_, wanted).stable_step_at_rest() < 1.1 * *step)
        wanted *= 0.9;
    return std::max(present, wanted);
}

void SoundSpeedControl::save(SavedState& state) const {
    state.put_one("fluid/compression_checked_at", checked_at_);
    state.put("fluid/compression_exposures", exposures_);
}

void SoundSpeedControl::restore(const SavedState& state) {
    reset();
    // An older checkpoint has no such history, and starts one.
    if (!state.has("fluid/compression_exposures")) return;
    checked_at_ = state.get_one<double>("fluid/compression_checked_at");
    exposures_ = state.get<double>("fluid/compression_exposures", exposures_.size());
}

}  // namespace springtide
