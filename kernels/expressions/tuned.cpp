#include "kernels/backends/table.hpp"

namespace springtide::kernels {

struct Expressions;

template <>
Table<CpuEntry> tuned_cpu_kernels<Expressions, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
