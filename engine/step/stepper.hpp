// Advances the particle store through time, under any set of force terms.
#pragma once

#include "engine/model/solver.hpp"
#include "engine/step/term.hpp"

namespace springtide {

template <class Real>
class Stepper {
  public:
    using K = kernels::Source<Real>;

    Stepper(const Model& model, ParticleStore<Real>& store, std::vector<Term<Real>*> terms);

    // Starts the clock from what is in the store, and finds the first forces.
    void start(Accumulate accumulate);

    [[nodiscard]] const Status& status() const { return status_; }
    [[nodiscard]] const Buffer<typename K::Clock>& clock() const { return clock_; }

    // A batch that `most_steps` cuts short goes on in the next call with the same time, so the
    // result does not depend on where steps were counted off.
    void advance(double time, std::uint64_t most_steps);

    // Multiplies the model's sound speed by this from now on, in the step limits and every term.
    void set_sound_speed_gain(double gain);

    // As in Resumable, for the clock, the store and the terms. It must have been started.
    void save(SavedState& state) const;
    void restore(const SavedState& state);

    // Queues the finding of the forces again. Before the first step, that changes nothing.
    void repeat_forces();

  private:
    // The steps that are planned together, in seconds.
    struct Batch {
        double start = 0;
        double span = 0;  // that the terms are prepared for
        double aim = 0;
    };

    void plan_batch(double time);
    void prepare(double time, double span);
    void step();
    void begin_forces();
    void drift_fluid();
    void drift_solids();
    void find_forces();
    bool finish_alone();
    void kick_fluid();
    void finish_step();
    void read_clock();

    const Model& model_;
    ParticleStore<Real>& store_;
    std::vector<Term<Real>*> terms_;
    typename K::Vec3 gravity_;
    Numerics numerics_;  // at the present sound speed
    typename K::StepLimits limits_;
    Buffer<typename K::Clock> clock_;
    Buffer<typename K::Vec4> transport_{store_.kernels.device, 0};
    Buffer<typename K::Vec4> carried_{store_.kernels.device, 0};
    SumRange solid_range_;
    std::function<void()> recorded_step_;
    std::function<void()> recorded_forces_;
    typename K::Clock seen_{};  // The clock as the last batch left it.
    Batch batch_;
    Status status_;
};

}  // namespace springtide
