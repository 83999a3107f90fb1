// Makes image passes, and runs chains of them.
#pragma once

#include "engine/image/pass.hpp"

namespace springtide {

// Reads any file that the pass names, and throws InputError for a bad setting.
std::unique_ptr<Pass> make_pass(ComputeDevice& device, const PassRequest& request,
                                const PassOptions& options = {});

// Passes from left to right, with conversions between them, on images that stay on the device.
class Chain {
  public:
    // Gives the format that the last pass's result is converted to, such as as_levels(result, 8).
    using Ending = std::function<ImageFormat(const ImageFormat& result)>;

    struct Stage {
        std::string name;  // the request's text, or "convert"
        Pass* pass;
        ImageFormat input;
        ImageFormat output;
        PassCost cost;
    };

    // With no requests, it only converts or copies.
    Chain(ComputeDevice& device, const std::vector<PassRequest>& requests,
          const PassOptions& options = {}, Ending ending = {});

    // Allocates for images of this format, unless it was the last one too, and gives the format of
    // the results. Throws InputError if a pass cannot take what it would be given.
    const ImageFormat& prepare(const ImageFormat& input);

    // These prepare if they must. Otherwise they only queue work: they neither allocate nor wait.
    // The first one's result is the chain's own, and is valid until the next call.
    const DeviceImage& run(const DeviceImage& input);
    void run(const DeviceImage& input, DeviceImage& output);

    // Once it is prepared. A stage can run alone, on what the last run left, to be timed.
    [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }
    void run_stage(std::size_t stage, const DeviceImage& input, DeviceImage& output);

  private:
    void add_stage(const std::string& name, Pass& pass, ImageFormat& format);
    void add_conversion(const ImageFormat& to, ImageFormat& format);

    ComputeDevice* device_;
    std::vector<std::pair<std::string, std::unique_ptr<Pass>>> passes_;
    Ending ending_;
    std::optional<ImageFormat> prepared_for_;
    std::vector<std::unique_ptr<Pass>> conversions_;
    std::vector<Stage> stages_;
    std::vector<DeviceImage> between_;
    std::optional<DeviceImage> result_;
};

}  // namespace springtide
