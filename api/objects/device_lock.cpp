#include "api/objects/device_lock.hpp"

#include <fmt/format.h>

#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"

#if SPRINGTIDE_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

namespace springtide::api {

bool is_on_cuda(const Engine& engine) {
    return engine.device() != nullptr && engine.device()->info().backend == Backend::cuda;
}

DeviceLock::DeviceLock(const DeviceParts& device)
    : lock_(*device.mutex), on_cuda_(is_on_cuda(device.engine)), kept_(on_cuda_) {
#if SPRINGTIDE_WITH_CUDA
    // A failure shows in the work that follows, which can report it.
    if (on_cuda_) cudaSetDevice(device.engine.device()->info().index);
#endif
}

#if SPRINGTIDE_WITH_CUDA

KeptGpu::KeptGpu(bool needed) {
    if (needed && cudaGetDevice(&index_) != cudaSuccess) index_ = -1;
}

KeptGpu::~KeptGpu() {
    int now = -1;
    if (index_ >= 0 && cudaGetDevice(&now) == cudaSuccess && now != index_) cudaSetDevice(index_);
}

void DeviceLock::wait_for_others() const {
    if (!on_cuda_) return;
    const std::scoped_lock no_recording(cuda_recording_mutex());
    const cudaError_t result = cudaDeviceSynchronize();
    if (result == cudaSuccess) return;
    throw RunError(fmt::format("CUDA failed while waiting for work on the state's views: {}.",
                               cudaGetErrorString(result)));
}

#else

KeptGpu::KeptGpu(bool /*needed*/) {}
KeptGpu::~KeptGpu() { index_ = -1; }
void DeviceLock::wait_for_others() const {}

#endif

}  // namespace springtide::api
