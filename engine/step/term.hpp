#pragma once

#include "engine/model/saved_state.hpp"
#include "engine/model/solver.hpp"
#include "engine/step/particle_store.hpp"
#include "kernels/solids/coasting.hpp"

namespace springtide {

// A solver's part in a step. It only queues work, and the same work each time, but for
// what depends on `SolidPoints::in_substeps`. What concerns solids alone gets their clock, and
// comes in each of their substeps.
template <class Real>
class Term {
  public:
    using K = kernels::Source<Real>;

    Term() = default;
    Term(const Term&) = delete;
    Term& operator=(const Term&) = delete;
    virtual ~Term() = default;

    // Goes back to the start, and gets ready for a strategy. This may allocate, and is not part of
    // a step.
    virtual void use(Accumulate /*accumulate*/) {}

    // Takes these in place of the model's numerics, since the sound speed has changed. It comes
    // between batches, and the step is recorded again.
    virtual void set_numerics(const Numerics& /*numerics*/) {}

    // Gets ready for a batch of steps that lasts at most `span` seconds, or with 0 for the first
    // forces. True if the work that it queues has changed.
    virtual bool prepare(double /*time*/, double /*span*/,
                         const Buffer<typename K::Clock>& /*clock*/) {
        return false;
    }

    // Before the first substep of a step.
    virtual void begin_substeps() {}

    // Moves what it carries that solids touch, beside the fluid's drift. The store's own solids
    // have moved.
    virtual void drift_solids(Buffer<typename K::Clock>& /*clock*/) {}

    // Moves what else it carries. The store's own particles have moved, and are not yet sorted.
    virtual void drift(Buffer<typename K::Clock>& /*clock*/) {}

    // Sorts a layer of its own, beside the fluid's sort and begin_forces.
    virtual void sort() {}

    // Finds the loads of contact, beside begin_forces. It leaves the accumulators alone.
    virtual void find_touches(Buffer<typename K::Clock>& /*clock*/) {}

    // These four add to the store's accumulators. Positions are those of the step's end, and
    // velocities those of its middle. With a time step of zero they leave every state as it is.
    //
    // The forces within solids, and then those of contact. They run beside the fluid's sort.
    virtual void begin_forces(Buffer<typename K::Clock>& /*clock*/) {}
    virtual void add_touches(Buffer<typename K::Clock>& /*clock*/) {}
    // The forces on the fluid. Its load on solids goes to `SolidPoints::fluid_loads`.
    virtual void add_forces(Buffer<typename K::Clock>& /*clock*/) {}
    // The other forces on solids, once all of those are summed.
    virtual void end_forces(Buffer<typename K::Clock>& /*clock*/) {}

    // True if add_forces does nothing, so that another term may be alone.
    [[nodiscard]] virtual bool idle() const { return false; }

    // In place of add_forces, a term that is alone may spare a step some passes over memory: it
    // sets the fluid's accumulator and gives the fluid the second half of the kick. False if it
    // does nothing.
    virtual bool set_forces_and_kick(Buffer<typename K::Clock>& /*clock*/) { return false; }

    // The second half of the kick for what the term carries, once every force is summed.
    virtual void kick(Buffer<typename K::Clock>& /*clock*/) {}

    // After substeps, half a kick of the fluid's step by `SolidPoints::load_changes`. The store's
    // own solids have had it.
    virtual void kick_by_change(const Buffer<typename K::Clock>& /*clock*/,
                                Buffer<typename K::Clock>& /*solid_clock*/) {}

    // Solids coast only if every term agrees: see kernels/solids/coasting.hpp. A term does so if it
    // leaves them alone while no contact reports a rate, or has added what it does to `coast`.
    virtual bool join_coasting(kernels::Coast<Real>& /*coast*/) { return false; }
    virtual void after_coasting() {}

    // Adds what it has counted, after a batch. This may wait for the device.
    virtual void report(SolverStatus& /*status*/) {}

    // As in Resumable, for what it carries from one step to the next. What a step works out before
    // reading it need not be saved.
    virtual void save(SavedState& /*state*/) const {}
    virtual void restore(const SavedState& /*state*/) {}

    // A term may move fluid at a velocity that carries no momentum. For the next step it writes
    // that velocity, and an acceleration that goes with it.
    [[nodiscard]] virtual bool transports() const { return false; }
    virtual void find_transport(const Buffer<typename K::Clock>& /*clock*/,
                                Buffer<typename K::Vec4>& /*transport*/,
                                Buffer<typename K::Vec4>& /*carried*/) {}
};

}  // namespace springtide
