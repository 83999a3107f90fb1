#include "engine/image/passes/frame_stream.hpp"

#include "engine/base/stopwatch.hpp"

namespace springtide {
namespace {

enum Lane { uploads, passes, downloads };

DeviceImage& made(std::optional<DeviceImage>& image, ComputeDevice& device,
                  const ImageFormat& format) {
    return image ? *image : image.emplace(device, format);
}

}  // namespace

FrameStream::FrameStream(ComputeDevice& device, Chain& chain, const ImageFormat& input)
    : device_(device),
      chain_(chain),
      input_(input),
      output_(chain.prepare(input)),
      arriving_(device.allocate_pinned(input_.bytes())),
      leaving_(device.allocate_pinned(output_.bytes())) {
    device.finish();  // The lanes keep no order with what preparing queued.
}

void FrameStream::run_stages(const DeviceImage& input, DeviceImage& output) {
    stage_seconds_.clear();
    for (std::size_t stage = 0; stage < chain_.stages().size(); ++stage) {
        const Stopwatch stopwatch;
        chain_.run_stage(stage, input, output);
        stage_seconds_.push_back(stopwatch.seconds());
    }
}

void FrameStream::step(const Fill& fill, const Take& take) {
    const std::size_t before = 1 - turn_;
    if (computed_) {
        device_.in_lane(downloads, [&] {
            made(outputs_[before], device_, output_).queue_download(leaving_.get());
        });
    }
    if (uploaded_) {
        device_.in_lane(passes, [&] {
            run_stages(made(inputs_[before], device_, input_),
                       made(outputs_[turn_], device_, output_));
        });
    }
    if (fill) {
        fill(arriving_.get());
        device_.in_lane(
            uploads, [&] { made(inputs_[turn_], device_, input_).queue_upload(arriving_.get()); });
    }
    if (computed_) {
        device_.in_lane(downloads, [&] { device_.finish(); });
        take(leaving_.get());
    }
}

void FrameStream::finish_lanes() {
    for (const Lane lane : {uploads, passes, downloads})
        device_.in_lane(lane, [&] { device_.finish(); });
}

void FrameStream::advance(const Fill& fill, const Take& take) {
    try {
        step(fill, take);
    } catch (...) {
        finish_lanes();  // Transfers must not outlive their memory.
        throw;
    }
    finish_lanes();
    turn_ = 1 - turn_;
    computed_ = uploaded_;
    uploaded_ = fill != nullptr;
}

void FrameStream::drain(const Take& take) {
    while (uploaded_ || computed_) advance(nullptr, take);
}

}  // namespace springtide
