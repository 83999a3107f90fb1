// The network's portable kernels, compiled for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/cpu/entry.hpp"
#include "kernels/network/source.hpp"

namespace springtide::kernels {

template <>
Table<CpuEntry> portable_cpu_kernels<Network, SPRINGTIDE_VECTOR_BITS>() {
#define ENTRY(name) CPU_SINGLE_ENTRY(NetworkSource, NetworkSource, name),
    static constexpr CpuEntry entries[] = {SPRINGTIDE_NETWORK_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
