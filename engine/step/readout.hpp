// Brings what is in the particle store back to the host.
#pragma once

#include <optional>

#include "engine/compute/radix_sort.hpp"
#include "engine/model/solver.hpp"
#include "engine/step/particle_store.hpp"

namespace springtide {

template <class Real>
class Readout {
  public:
    using K = kernels::Source<Real>;

    Readout(const Model& model, ParticleStore<Real>& store);

    // As in Solver.
    std::function<Particles()> capture(FieldChoice fields);
    [[nodiscard]] std::vector<Rates> rates() const;
    double front(std::size_t fluid, Direction direction);
    Vector centre_of(std::size_t object);
    Vector position_of(std::uint64_t id);
    [[nodiscard]] std::vector<Vector> points_of(std::size_t object) const;

  private:
    struct Snapshot;

    // Leaves the indices of the sorted particles, in order of id, in the store's `members`.
    void find_order_of_ids(std::size_t count);
    // One value of each particle of fluid, in the snapshot's order.
    template <class Value>
    void download(const Buffer<Value>& column, const Snapshot& snapshot, Value* to);
    [[nodiscard]] Particles unpack(const Snapshot& snapshot) const;
    // Of the particles that have this object or this id.
    Vector centre_of_fluid(std::uint32_t object, std::int64_t id);

    const Model& model_;
    ParticleStore<Real>& store_;
    std::vector<std::shared_ptr<Snapshot>> snapshots_;  // Pinned, and reused once unpacked.
    Buffer<typename K::Vec4> partials_;
    std::optional<RadixSort> sort_;
};

}  // namespace springtide
