// Advances the particle store through time, under any set of force terms.
#pragma once

#include "engine/model/solver.hpp"
#include "engine/step/accumulate.hpp"
#include "engine/step/particle_store.hpp"

namespace springtide {

// A solver's part in a step. It only queues work, and the same work each time.
template <class Real>
class Term {
  public:
    using K = kernels::Source<Real>;

    Term() = default;
    Term(const Term&) = delete;
    Term& operator=(const Term&) = delete;
    virtual ~Term() = default;

    // Adds to the store's accumulator. Positions are those of the step's end, and velocities those
    // of its middle.
    virtual void add_forces(Buffer<typename K::Clock>& clock) = 0;

    // Gets ready for a strategy. This may allocate, and is not part of a step.
    virtual void use(Accumulate accumulate) = 0;

    // A term may move particles without accelerating them: it writes that velocity for the next
    // step.
    [[nodiscard]] virtual bool transports() const = 0;
    virtual void find_transport(const Buffer<typename K::Clock>& clock,
                                Buffer<typename K::Vec4>& transport) = 0;
};

template <class Real>
class Stepper {
  public:
    using K = kernels::Source<Real>;

    // With no strategy given, it times those that the device has and takes the fastest.
    Stepper(const Model& model, ParticleStore<Real>& store, std::vector<Term<Real>*> terms,
            std::optional<Accumulate> accumulate);

    [[nodiscard]] Accumulate accumulate() const { return accumulate_; }
    [[nodiscard]] const Status& status() const { return status_; }
    [[nodiscard]] const Buffer<typename K::Clock>& clock() const { return clock_; }

    void advance(double time, std::uint64_t most_steps);

  private:
    void use(Accumulate accumulate);
    void step();
    void kick_and_drift();
    void find_forces();
    void finish_kick();
    Accumulate fastest_strategy();
    void read_clock();

    ParticleStore<Real>& store_;
    std::vector<Term<Real>*> terms_;
    typename K::Vec3 gravity_;
    typename K::StepLimits limits_;
    Buffer<typename K::Clock> clock_;
    Buffer<typename K::Vec4> transport_;
    Accumulate accumulate_ = Accumulate::gather;
    std::function<void()> recorded_step_;
    typename K::Clock seen_{};  // The clock as the last batch left it.
    Status status_;
};

}  // namespace springtide
