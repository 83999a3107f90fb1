// Finds and opens devices.
#pragma once

#include <optional>
#include <shared_mutex>
#include <vector>

#include "engine/compute/device.hpp"

namespace springtide {

struct DeviceList {
    std::vector<DeviceInfo> devices;
    std::string why_empty;
};

DeviceList list_devices(Backend backend);

// With no back end named, takes CUDA if this build has code for the GPU, then an OpenCL GPU, then
// the CPU. With no index, takes the back end's GPU whose turn it is, if it has any. Throws
// InputError if what was asked for is not there.
DeviceInfo choose_device(std::optional<Backend> backend, std::optional<int> index = {},
                         int turn = 0);

std::unique_ptr<ComputeDevice> open_device(const DeviceInfo& info,
                                           const ComputeOptions& options = {});

// One for each core that this process may run on, within its quota of CPU time.
int usable_threads();

// The widths that this CPU can run, widest first.
std::vector<int> cpu_vector_widths();

// Waiting for a whole GPU fails while another thread records a graph on it. Threads that record
// share this mutex, and one that waits holds it alone.
inline std::shared_mutex& cuda_recording_mutex() {
    static std::shared_mutex mutex;
    return mutex;
}

// Each back end's own part of the above.
DeviceList list_cuda_devices();
// Empty if this build's kernels run on it.
std::string why_cuda_cannot_run(const DeviceInfo& info);
DeviceList list_opencl_devices();
DeviceList list_cpu_devices();
std::unique_ptr<ComputeDevice> open_cuda_device(const DeviceInfo& info,
                                                const ComputeOptions& options);
std::unique_ptr<ComputeDevice> open_opencl_device(const DeviceInfo& info,
                                                  const ComputeOptions& options);
std::unique_ptr<ComputeDevice> open_cpu_device(const ComputeOptions& options);

}  // namespace springtide
