// The passes on a device, as make_pass and the chain build them.
#pragma once

#include "engine/base/quotient.hpp"
#include "engine/image/pass.hpp"
#include "engine/image/pass_definition.hpp"
#include "kernels/image/passes/source.hpp"

// A kernel of the passes' program, from `device`.
#define PASS_KERNEL(name) \
    Kernel<decltype(kernels::PassSource::name)>(device, kernels::program<kernels::Passes>(), #name)

namespace springtide {

using PassRecords = kernels::PassRecords;

// A launch that CPU threads share out in whole batches.
inline Launch in_batches(std::size_t batches, std::size_t batch) {
    Launch launch(batches * batch);
    launch.batch = std::uint32_t(batch);
    return launch;
}

// Whether the device has the kernels that take both axes in one sweep. Finding any other kernel
// builds the program, which shows whether the driver takes the tuned ones.
inline bool has_tiled_passes(ComputeDevice& device) {
    PASS_KERNEL(copy_words);
    return device.info().tiles && !device.lacks_tuned_kernels();
}

class DefinedPass : public Pass {
  public:
    DefinedPass(ComputeDevice& device, PassDefinition definition)
        : device_(device), definition_(std::move(definition)) {}

    [[nodiscard]] ImageFormat wants(const ImageFormat& offered) const final {
        return definition_.wants(offered);
    }
    [[nodiscard]] PassCost cost() const final { return {.operations = operations_}; }

  protected:
    ComputeDevice& device_;
    PassDefinition definition_;
    double operations_ = 0;
};

// Multiplies each sample, and rounds and clamps those of a whole format.
std::unique_ptr<Pass> make_conversion(ComputeDevice& device, const ImageFormat& to, double scale);

std::unique_ptr<Pass> make_pixel_pass(ComputeDevice& device, PassDefinition definition);
std::unique_ptr<Pass> make_filter_pass(ComputeDevice& device, PassDefinition definition);
std::unique_ptr<Pass> make_wavelet_pass(ComputeDevice& device, PassDefinition definition);
std::unique_ptr<Pass> make_poisson_pass(ComputeDevice& device, PassDefinition definition);

}  // namespace springtide
