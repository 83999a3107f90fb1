// The portable kernels, compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/physics/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<Physics, SPRINGTIDE_VECTOR_BITS>() {
#define ENTRY(name) CPU_ENTRY(Source, name),
    static constexpr CpuEntry entries[] = {SPRINGTIDE_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
