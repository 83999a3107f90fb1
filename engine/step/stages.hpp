// The stages of a step, in order. They only queue work, and Stepper decides when.
#pragma once

#include "engine/step/term.hpp"

namespace springtide {

template <class Real>
class Stages {
  public:
    using K = kernels::Source<Real>;

    Stages(const Model& model, ParticleStore<Real>& store, std::vector<Term<Real>*> all_terms);

    void set_numerics(const Numerics& numerics);

    // A step that the fluid and the solids share.
    void whole_step();
    // Or else the first of these, the second for each substep, and then the third.
    void begin_substeps();
    void substep();
    void end_substeps();

    // How far the solids may coast from a step that found nothing near, in m. It is 0 if they
    // cannot coast at all.
    [[nodiscard]] double room_to_coast() const;
    // Takes up to so many steps or substeps, as long as none could move a point by more than
    // `most_travel`. An ordinary one must follow. It cannot be recorded.
    void coast(std::uint32_t most_steps, double most_travel);

    // The forces of the present state, and the kicks that follow them.
    void find_forces();
    void kick();

    const std::vector<Term<Real>*> terms;
    typename K::StepLimits limits{};
    Buffer<typename K::Clock> clock, solid_clock;

  private:
    [[nodiscard]] std::optional<kernels::Coast<Real>> joined_coast() const;
    // Gives every rank the same clocks, which then(the fluid's, the solids') may change.
    template <class Then>
    void agree_on_clocks(Then then);
    void choose_time_step();
    void choose_substep();
    void drift_fluid();
    void drift_solids();
    void sort_layers();
    void sort_and_begin_forces();
    void begin_solid_forces();
    void end_solid_forces();
    void find_fluid_forces();
    void find_fluid_forces_and_kick();
    void kick_fluid();
    void kick_solids();
    void find_transport();

    const Model& model_;
    ParticleStore<Real>& store_;
    SolidPoints<Real>& solids_ = store_.solids;
    const Kernels<Real>& kernels_ = store_.kernels;
    typename K::Vec3 gravity_;
    Real speed_limit_ = 0;  // m/s; anything faster has diverged
    Memory agreed_;         // the two clocks, as the ranks have agreed on them
    Buffer<typename K::Vec4> transport_{kernels_.device, 0};
    Buffer<typename K::Vec4> carried_{kernels_.device, 0};
};

}  // namespace springtide
