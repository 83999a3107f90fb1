#include "kernels/table.hpp"

namespace springtide::kernels {

struct Metres;

template <>
Table<CpuEntry> tuned_cpu_kernels<Metres, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
