// The vectorised traversals, compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/neighbours/simd_tiles.hpp"
#include "kernels/sph/cpu_entry.hpp"

namespace springtide::kernels {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define GATHERED(name, Name) CPU_PASS_ENTRY(name, SimdTiles, gather<Name##Description>)
#define REACTING(name, Name) \
    GATHERED(name, Name) CPU_PASS_ENTRY(name##_scatter, SimdTiles, gather<Name##Description, true>)
#define FLUID(name, Name, first) \
    GATHERED(name, Name) CPU_PASS_ENTRY(name##_scatter, SimdTiles, scatter<Name##Description>)
// NOLINTEND(bugprone-macro-parentheses)

template <>
Table<CpuEntry> tuned_cpu_kernels<Sph, SPRINGTIDE_VECTOR_BITS>() {
    static constexpr CpuEntry entries[] = {
        SPH_PASSES(FLUID, GATHERED, GATHERED, REACTING, GATHERED)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
