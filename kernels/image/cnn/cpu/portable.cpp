// The network's portable kernels, compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/image/cnn/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<Cnn, SPRINGTIDE_VECTOR_BITS>() {
#define ENTRY(name) CPU_SINGLE_ENTRY(CnnSource, CnnSource, name),
    static constexpr CpuEntry entries[] = {SPRINGTIDE_NETWORK_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
