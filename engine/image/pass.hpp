// Image passes on a device, and chains of them.
#pragma once

#include "engine/image/image.hpp"
#include "engine/image/pass_request.hpp"

namespace springtide {

// The least that a pass must do, to set its time against the device's peaks.
struct PassCost {
    double bytes = 0;       // read and written, each once
    double operations = 0;  // of floating point, with a multiply-add as two
    double peak = 0;        // operations a second, if it runs on other units than the plain ones
};

class Pass {
  public:
    Pass() = default;
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    virtual ~Pass() = default;

    // The format in which it wants this image, such as as_unit_reals(offered). A chain converts.
    [[nodiscard]] virtual ImageFormat wants(const ImageFormat& offered) const { return offered; }

    // Gets ready for images of a format that it wants, and gives the format of its results. It may
    // allocate and wait, and is called again when the format changes. Throws InputError if it
    // cannot take such an image.
    virtual ImageFormat prepare(const ImageFormat& input) = 0;

    // Queues the work. It neither allocates nor waits, so it can be recorded.
    virtual void run(const DeviceImage& input, DeviceImage& output) = 0;

    // Of one run, once it is prepared. Bytes left at 0 are those of the input and the output.
    [[nodiscard]] virtual PassCost cost() const { return {}; }
};

// Reads any file that the pass names, and throws InputError for a bad setting.
std::unique_ptr<Pass> make_pass(Device& device, const PassRequest& request,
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
    Chain(Device& device, const std::vector<PassRequest>& requests, const PassOptions& options = {},
          Ending ending = {});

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

    Device* device_;
    std::vector<std::pair<std::string, std::unique_ptr<Pass>>> passes_;
    Ending ending_;
    std::optional<ImageFormat> prepared_for_;
    std::vector<std::unique_ptr<Pass>> conversions_;
    std::vector<Stage> stages_;
    std::vector<DeviceImage> between_;
    std::optional<DeviceImage> result_;
};

}  // namespace springtide
