// The passes `upscale` and `denoise`.
#pragma once

#include "engine/image/cnn/method.hpp"
#include "engine/image/pass.hpp"

namespace springtide {

// These read the model that the request names, and throw InputError for a bad one.
std::unique_ptr<Pass> make_network_pass(ComputeDevice& device, const PassRequest& request,
                                        const PassOptions& options = {});
ReferencePass make_reference_network_pass(const PassRequest& request);

namespace upscaling {

struct Settings {
    Method method = Method::direct;  // one of methods_for's
    bool doubling = true;
    // The longest side of a tile in the result; 0 means no tiles. If absent, the device decides.
    std::optional<std::uint32_t> block_size{};
    std::string place = "the network";  // for errors
};

std::unique_ptr<Pass> pass_of(ComputeDevice& device, const Layers& layers,
                              const Settings& settings);

}  // namespace upscaling
}  // namespace springtide
