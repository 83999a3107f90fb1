// Raises a device solver's sound speed between batches, when SoundSpeedControl says so.
#pragma once

#include "engine/model/defaults/sound_speed_control.hpp"
#include "engine/step/stepper.hpp"

namespace springtide {

template <class Real>
class SoundSpeedFollower {
  public:
    SoundSpeedFollower(const Model& model, ParticleStore<Real>& store)
        : control(model),
          holds_tension_(model.numerics.holds_tension),
          store_(store),
          levels_(store.kernels.device, levels_of(control)),
          counts_(store.kernels.device, levels_.size()) {}

    // Call it before each batch. It waits for the device only when a check is due.
    void follow(Stepper<Real>& stepper) {
        const SolverStatus& status = stepper.status();
        if (!control.is_due(status)) return;
        const std::uint32_t cell_count = store_.grid().cell_count;
        counts_.clear();
        store_.kernels.count_compressed(store_.capacity(), cell_count, store_.slab(),
                                        std::uint32_t(levels_.size()), levels_, store_.starts,
                                        store_.sorted.cells, store_.sorted.motions, counts_);
        const std::vector<std::uint32_t> own = counts_.download();
        std::vector<double> counts(own.begin(), own.end());
        if (store_.halo) store_.halo->ranks().add_up(std::span(counts));
        const double gain = control.check(status, counts);
        if (gain == status.sound_speed_gain) return;
        const double rise = gain / status.sound_speed_gain;
        store_.kernels.keep_pressures(store_.capacity(), cell_count, Real(rise * rise),
                                      int(holds_tension_), store_.starts, store_.sorted.motions);
        stepper.set_sound_speed_gain(gain);
    }

    SoundSpeedControl control;

  private:
    static std::vector<Real> levels_of(const SoundSpeedControl& of) {
        std::vector<Real> levels;
        for (const double level : of.levels()) levels.push_back(Real(level));
        return levels;
    }

    bool holds_tension_;
    ParticleStore<Real>& store_;
    Buffer<Real> levels_;
    Buffer<std::uint32_t> counts_;
};

}  // namespace springtide
