#include "kernels/table.hpp"

namespace springtide::kernels {

struct Handling;

template <>
Table<CpuEntry> tuned_cpu_kernels<Handling, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
