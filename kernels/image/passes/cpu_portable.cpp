// The image passes' portable kernels, compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/image/passes/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<Passes, SPRINGTIDE_VECTOR_BITS>() {
#define ENTRY(name) CPU_SINGLE_ENTRY(PassSource, PassSource, name),
    static constexpr CpuEntry entries[] = {PASS_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
