// Compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/cpu/entry.hpp"
#include "kernels/metres/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<Metres, SPRINGTIDE_VECTOR_BITS>() {
    // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define CALL(Real, name) call<decltype(MetresSource<Real>::name), MetresSource<Real>::name>
#define ENTRY(name) CpuEntry{#name, CALL(float, name), CALL(double, name)},
    // NOLINTEND(bugprone-macro-parentheses)
    static constexpr CpuEntry entries[] = {SPRINGTIDE_METRES_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
