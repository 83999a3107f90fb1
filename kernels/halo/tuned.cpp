#include "kernels/backends/table.hpp"

namespace springtide::kernels {

struct Halos;

template <>
Table<CpuEntry> tuned_cpu_kernels<Halos, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
