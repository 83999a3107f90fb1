// Flags where unlike fluids may meet, as kernels/sph/regions.h describes.
#pragma once

#include "solvers/sph/passes.hpp"

namespace springtide {

template <class Real>
class MixedRegions {
  public:
    using K = kernels::Source<Real>;

    // It binds its buffers in `passes`.
    MixedRegions(const ParticleStore<Real>& store, Passes<Real>& passes)
        : store_(store),
          regions_(store.kernels.device, store.capacity()),
          objects_(store.kernels.device, count_of(K::count_regions(store.grid()))),
          mixed_(store.kernels.device, objects_.size()) {
        passes.shared.regions = regions_;
        passes.shared.mixed = mixed_;
    }

    // Call it after each sort.
    void find() {
        objects_.clear();
        store_.kernels.note_fluids(store_.capacity(), store_.grid(), store_.starts,
                                   store_.sorted.cells, store_.sorted.tags, regions_, objects_);
        store_.kernels.mark_mixed_regions(objects_.size(), store_.grid(), objects_, mixed_);
    }

  private:
    static std::size_t count_of(typename K::Region count) {
        return std::size_t(count.x) * count.y * count.z;
    }

    const ParticleStore<Real>& store_;
    Buffer<std::uint32_t> regions_;  // of each particle
    Buffer<typename K::RegionObjects> objects_;
    Buffer<std::uint8_t> mixed_;
};

}  // namespace springtide
