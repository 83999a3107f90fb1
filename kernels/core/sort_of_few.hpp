// The whole counting sort of sort.h in one launch, for a layer of few particles. Only CUDA has it.
//
// Each block takes a range of cells, and reads the cells of all the particles to find its own. That
// is more work than the usual sort does, but it takes a third of the time of that sort's launches.
#pragma once

#include "kernels/physics/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

template <class Real>
struct SortOfFew {
    using K = Source<Real>;
    using real = Real;
    using Work = typename K::Work;
    using Position = typename K::Position;
    using Vec4 = typename K::Vec4;
    using Tag = typename K::Tag;

    static constexpr uint threads = 1024;
    // The launch must have so many blocks that none takes more entries of `starts` than this.
    static constexpr uint most_cells = 4096;

    KERNEL void sort_few(Work work, uint count, uint cell_count, uint* starts, uint* members,
                         REORDER_PARAMETERS);
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
