// Compiled for CUDA.
#include "kernels/backends/cuda/entry.cuh"
#include "kernels/si_export/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace metres {

constexpr unsigned block_size = 256;

#define DEFINE(name) CUDA_SINGLE_GLOBAL(Kernels, name, block_size)
#define ENTRY(name) CUDA_SINGLE_ENTRY(Kernels, name, block_size),
#define IN_PRECISION(Real)                                           \
    namespace in_##Real {                                            \
        using Kernels = SiExportSource<Real>;                        \
        SPRINGTIDE_SI_EXPORT_KERNELS(DEFINE)                         \
        CudaEntry entries[] = {SPRINGTIDE_SI_EXPORT_KERNELS(ENTRY)}; \
    }
IN_PRECISION(float)
IN_PRECISION(double)

Table<CudaEntry> in_both_precisions() {
    constexpr std::size_t count = std::extent_v<decltype(in_float::entries)>;
    for (std::size_t k = 0; k < count; ++k)
        in_float::entries[k].double_precision = in_double::entries[k].single_precision;
    return {in_float::entries, count};
}

}  // namespace metres
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CudaEntry> portable_cuda_kernels<SiExport, true>() {
    static const Table<CudaEntry> table = metres::in_both_precisions();
    return table;
}

template <>
Table<CudaEntry> tuned_cuda_kernels<SiExport, true>() {
    return {nullptr, 0};
}

}  // namespace springtide::kernels
