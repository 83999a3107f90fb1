#pragma once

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

    // Gets ready for a strategy. This may allocate, and is not part of a step.
    virtual void use(Accumulate accumulate) = 0;

    // Adds to the store's accumulators. Positions are those of the step's end, and velocities those
    // of its middle. With a time step of zero it leaves every state as it is.
    virtual void add_forces(Buffer<typename K::Clock>& clock) = 0;

    // A term may move fluid without accelerating it: it writes that velocity for the next step.
    [[nodiscard]] virtual bool transports() const { return false; }
    virtual void find_transport(const Buffer<typename K::Clock>& /*clock*/,
                                Buffer<typename K::Vec4>& /*transport*/) {}
};

}  // namespace springtide
