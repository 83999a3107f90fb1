// The hand's kernels, compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/cpu/entry.hpp"
#include "kernels/hand/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<Handling, SPRINGTIDE_VECTOR_BITS>() {
#define ENTRY(name) CPU_SINGLE_ENTRY(HandSource, HandSource, name),
    static constexpr CpuEntry entries[] = {SPRINGTIDE_HAND_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
