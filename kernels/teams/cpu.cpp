// The CPU has no teams: kernels/cpu/ holds its own tuned twins.
#include "kernels/table.hpp"

namespace springtide::kernels {

struct Teams;

template <>
Table<CpuEntry> portable_cpu_kernels<Teams, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

template <>
Table<CpuEntry> tuned_cpu_kernels<Teams, SPRINGTIDE_VECTOR_BITS>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
