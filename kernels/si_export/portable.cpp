// Compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/si_export/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<SiExport, SPRINGTIDE_VECTOR_BITS>() {
    // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define CALL(Real, name) call<decltype(SiExportSource<Real>::name), SiExportSource<Real>::name>
#define ENTRY(name) CpuEntry{#name, CALL(float, name), CALL(double, name)},
    // NOLINTEND(bugprone-macro-parentheses)
    static constexpr CpuEntry entries[] = {SPRINGTIDE_SI_EXPORT_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
