#include "engine/compute/backends.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

std::string why_unusable([[maybe_unused]] const DeviceInfo& device) {
#if SPRINGTIDE_WITH_CUDA
    if (device.backend == Backend::cuda) return why_cuda_cannot_run(device);
#endif
    return "";
}

// The first that can be used, from the one whose `turn` it is. `passed_over` gets the reason for
// any before it.
std::optional<DeviceInfo> first_gpu(DeviceList list, int turn, std::string& passed_over) {
    std::erase_if(list.devices, [](const DeviceInfo& device) { return !device.gpu; });
    for (std::size_t k = 0; k < list.devices.size(); ++k) {
        const DeviceInfo& device = list.devices[(k + std::size_t(turn)) % list.devices.size()];
        const std::string reason = why_unusable(device);
        if (reason.empty()) return device;
        passed_over = reason;
    }
    return std::nullopt;
}

Backend best_backend(std::optional<int> index, int turn, std::string& passed_over) {
    for (const Backend backend : {Backend::cuda, Backend::opencl}) {
        DeviceList list = list_devices(backend);
        if (backend == Backend::cuda && index && std::size_t(*index) < list.devices.size())
            list.devices = {list.devices[std::size_t(*index)]};
        if (first_gpu(list, turn, passed_over)) return backend;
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

DeviceInfo choose_device(std::optional<Backend> backend, std::optional<int> index, int turn) {
    std::string passed_over;
    if (!backend) backend = best_backend(index, turn, passed_over);
    const DeviceList list = list_devices(*backend);
    if (list.devices.empty()) {
        throw InputError(
            fmt::format("--backend {}", name_of(*backend)),
            fmt::format("there is no device: {}. `springtide devices` lists the others.",
                        list.why_empty));
    }
    if (!index) index = first_gpu(list, turn, passed_over).value_or(list.devices.front()).index;
    if (*index < 0 || std::size_t(*index) >= list.devices.size()) {
        throw InputError(
            fmt::format("--device {}", *index),
            fmt::format("the last {} device is number {}. `springtide devices` lists them.",
                        name_of(*backend), list.devices.size() - 1));
    }
    DeviceInfo chosen = list.devices[std::size_t(*index)];
    if (const std::string reason = why_unusable(chosen); !reason.empty())
        throw InputError("--backend cuda",
                         reason + " Use --backend opencl, or build for this GPU.");
    if (!passed_over.empty()) std::fputs(fmt::format("warning: {}\n", passed_over).c_str(), stderr);
    return chosen;
}

std::unique_ptr<ComputeDevice> open_device(const DeviceInfo& info, const ComputeOptions& options) {
    [[maybe_unused]] DeviceInfo opened = info;
    opened.tiles = options.tuned && options.fast_maths;
    if (!options.tuned) opened.resident_bytes = 0;
    if (info.backend == Backend::cuda && opened.tiles && options.for_few)
        opened.few_particles = 256 * std::size_t(info.units);
#if SPRINGTIDE_WITH_CUDA
    if (info.backend == Backend::cuda) return open_cuda_device(opened, options);
#endif
#if SPRINGTIDE_WITH_OPENCL
    if (info.backend == Backend::opencl) return open_opencl_device(opened, options);
#endif
    return open_cpu_device(options);
}

}  // namespace springtide
