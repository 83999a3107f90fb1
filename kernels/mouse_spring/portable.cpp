// The mouse spring's kernels, compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/mouse_spring/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<Dragging, SPRINGTIDE_VECTOR_BITS>() {
#define ENTRY(name) CPU_SINGLE_ENTRY(MouseSpringSource, MouseSpringSource, name),
    static constexpr CpuEntry entries[] = {SPRINGTIDE_MOUSE_SPRING_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
