// Advances the particle store through time in batches of steps, under any set of force terms.
#pragma once

#include <array>

#include "engine/model/solver.hpp"
#include "engine/step/stages.hpp"

namespace springtide {

template <class Real>
class Stepper {
  public:
    using K = kernels::Source<Real>;

    Stepper(const Model& model, ParticleStore<Real>& store, std::vector<Term<Real>*> terms);

    // Starts the clock from what is in the store, and finds the first forces.
    void start(Accumulate accumulate);

    [[nodiscard]] const SolverStatus& status() const { return status_; }
    [[nodiscard]] const Buffer<typename K::Clock>& clock() const { return stages_.clock; }

    // A batch that `most_steps` cuts short goes on in the next call with the same time, so the
    // result does not depend on where steps were counted off.
    void advance(double time, std::uint64_t most_steps);

    // Multiplies the model's sound speed by this from now on, in the step limits and every term.
    void set_sound_speed_gain(double gain);

    // As in Resumable, for the clock, the store and the terms. It must have been started.
    void save(SavedState& state) const;
    void restore(const SavedState& state);

    // Gives every rank the solids of rank 0, for where their copies do not round alike.
    void copy_solids_from_leader();

    // Queues the finding of the forces again. Before the first step, that changes nothing.
    void repeat_forces() { queue(find_forces); }

    // Whether the solids could now take many steps in one launch.
    [[nodiscard]] bool may_coast() const { return steps_to_coast() > 0; }

  private:
    // The steps that are planned together, in seconds.
    struct Batch {
        double start = 0;
        double span = 0;  // that the terms are prepared for
        double aim = 0;
        bool coasts = false;  // in all but its last step, or each step's last substep
    };

    // A stage that the device has recorded, to be queued again at less cost.
    struct Recording {
        void (Stages<Real>::*stage)();
        std::uint32_t times;
        std::function<void()> queue;
    };
    enum Stage : std::uint8_t {
        whole_step,
        two_steps,
        eight_steps,
        begin_substeps,
        substep,
        end_substeps,
        find_forces
    };

    // What the host reads after each batch.
    struct Reading {
        typename K::Clock clock, solid_clock;
        std::uint32_t fluid_count;
    };

    // Whether the scene has too few particles to fill the device.
    [[nodiscard]] bool is_small() const;
    void queue(Stage stage);
    void forget_recordings();
    [[nodiscard]] std::uint32_t steps_to_coast() const;
    void plan_batch(double time);
    void queue_steps(std::uint32_t steps);
    void queue_whole_steps(std::uint32_t steps);
    void prepare(double time, double span, std::uint32_t substeps = 1);
    void read_clocks();
    void add_up_counts();
    void restore_clocks(const SavedState& state);

    const Model& model_;
    ParticleStore<Real>& store_;
    Stages<Real> stages_;
    Numerics numerics_;  // at the present sound speed
    SumRange solid_range_;
    std::array<Recording, 7> recordings_{{{&Stages<Real>::whole_step, 1, {}},
                                          {&Stages<Real>::whole_step, 2, {}},
                                          {&Stages<Real>::whole_step, 8, {}},
                                          {&Stages<Real>::begin_substeps, 1, {}},
                                          {&Stages<Real>::substep, 1, {}},
                                          {&Stages<Real>::end_substeps, 1, {}},
                                          {&Stages<Real>::find_forces, 1, {}}}};
    Memory reading_ = store_.kernels.device.allocate_pinned(sizeof(Reading));
    typename K::Clock seen_{}, seen_by_solids_{};  // The clocks as the last batch left them.
    // Substeps need the fluid's loads, which a checkpoint may lack until a step has found them.
    bool knows_fluid_loads_ = true;
    Batch batch_;
    SolverStatus status_;
};

}  // namespace springtide
