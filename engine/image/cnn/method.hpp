// The families of kernels that can run a model.
#pragma once

#include "engine/compute/device.hpp"
#include "engine/image/cnn/layers.hpp"

namespace springtide::upscaling {

enum class Method {
    warpgroups,  // half precision with wgmma, on compute capability 9.0
    warps,       // half precision with mma.sync, from compute capability 7.5
    groups,      // single precision with Winograd, in a GPU's work groups
    vectors,     // single precision with Winograd, in the CPU's vectors
    direct       // single precision, portable, for layers of any shape
};

std::string_view name_of(Method method);

constexpr bool in_half_precision(Method method) {
    return method == Method::warpgroups || method == Method::warps;
}

// Those that can run these layers on this device, fastest first. `direct` is always among them.
std::vector<Method> methods_for(ComputeDevice& device, const Layers& layers);

// Operations a second that an NVIDIA GPU's tensor cores could do at its highest clock.
double tensor_peak(const DeviceInfo& device);

}  // namespace springtide::upscaling
