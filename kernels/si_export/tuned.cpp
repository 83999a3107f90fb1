#include "kernels/backends/table.hpp"

namespace springtide::kernels {

struct SiExport;

template <>
Table<CpuEntry> tuned_cpu_kernels<SiExport, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
