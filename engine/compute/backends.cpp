#include "engine/compute/backends.hpp"

#include <fmt/core.h>

#include "engine/model/errors.hpp"

namespace springtide {
namespace {

std::optional<DeviceInfo> first_gpu(const DeviceList& list) {
    for (const DeviceInfo& device : list.devices) {
        if (device.gpu) return device;
    }
    return std::nullopt;
}

Backend best_backend() {
    for (const Backend backend : {Backend::cuda, Backend::opencl}) {
        if (first_gpu(list_devices(backend))) return backend;
    }
    return Backend::cpu;
}

}  // namespace

DeviceList list_devices(Backend backend) {
#if SPRINGTIDE_WITH_CUDA
    if (backend == Backend::cuda) return list_cuda_devices();
#endif
#if SPRINGTIDE_WITH_OPENCL
    if (backend == Backend::opencl) return list_opencl_devices();
#endif
    if (backend == Backend::cpu) return list_cpu_devices();
    return {{}, "this build was made without it"};
}

DeviceInfo choose_device(std::optional<Backend> backend, std::optional<int> index) {
    if (!backend) backend = best_backend();
    const DeviceList list = list_devices(*backend);
    if (list.devices.empty()) {
        throw InputError(
            fmt::format("--backend {}", name_of(*backend)),
            fmt::format("there is no device: {}. `springtide devices` lists the others.",
                        list.why_empty));
    }
    if (!index) return first_gpu(list).value_or(list.devices.front());
    if (*index < 0 || std::size_t(*index) >= list.devices.size()) {
        throw InputError(
            fmt::format("--device {}", *index),
            fmt::format("the last {} device is number {}. `springtide devices` lists them.",
                        name_of(*backend), list.devices.size() - 1));
    }
    return list.devices[std::size_t(*index)];
}

std::unique_ptr<Device> open_device(const DeviceInfo& info, const DeviceOptions& options) {
    [[maybe_unused]] DeviceInfo opened = info;
    opened.tiles = options.tuned && options.fast_maths;
    if (!options.tuned) opened.resident_bytes = 0;
#if SPRINGTIDE_WITH_CUDA
    if (info.backend == Backend::cuda) return open_cuda_device(opened, options);
#endif
#if SPRINGTIDE_WITH_OPENCL
    if (info.backend == Backend::opencl) return open_opencl_device(opened, options);
#endif
    return open_cpu_device(options);
}

}  // namespace springtide
