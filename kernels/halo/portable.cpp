// The kernels that exchange particles, compiled for the instruction set with
// SPRINGTIDE_VECTOR_BITS.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/halo/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<Halos, SPRINGTIDE_VECTOR_BITS>() {
#define ENTRY(name) CPU_SINGLE_ENTRY(HaloSource, HaloSource, name),
    static constexpr CpuEntry entries[] = {HALO_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
