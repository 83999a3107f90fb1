// The portable traversals, compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/sph/cpu_entry.hpp"

namespace springtide::kernels {

#define GATHERED(name, Name) CPU_PASS_ENTRY(name, SphSource, name##_gather)
#define REACTING(name, Name) \
    GATHERED(name, Name) CPU_PASS_ENTRY(name##_scatter, SphSource, name##_scatter)
#define FLUID(name, Name, first) \
    REACTING(name, Name) CPU_PASS_ENTRY(name##_join, SphSource, name##_join)

template <>
Table<CpuEntry> portable_cpu_kernels<Sph, SPRINGTIDE_VECTOR_BITS>() {
    static constexpr CpuEntry entries[] = {
        SPH_PASSES(FLUID, GATHERED, GATHERED, REACTING, GATHERED)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
