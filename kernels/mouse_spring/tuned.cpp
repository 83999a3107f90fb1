#include "kernels/backends/table.hpp"

namespace springtide::kernels {

struct Dragging;

template <>
Table<CpuEntry> tuned_cpu_kernels<Dragging, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
