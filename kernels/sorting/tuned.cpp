#include "kernels/backends/table.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> tuned_cpu_kernels<Sorting, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
