// Takes frames of one format through a chain, so that one frame's upload, the passes on the frame
// before and the download of the one before that all run at once.
#pragma once

#include "engine/image/passes/chain.hpp"

namespace springtide {

class FrameStream {
  public:
    using Fill = std::function<void(void* samples)>;
    using Take = std::function<void(const void* samples)>;

    // Prepares the chain, which must stay so.
    FrameStream(ComputeDevice& device, Chain& chain, const ImageFormat& input);
    FrameStream(const FrameStream&) = delete;
    FrameStream& operator=(const FrameStream&) = delete;
    ~FrameStream() = default;

    [[nodiscard]] const ImageFormat& input() const { return input_; }
    [[nodiscard]] const ImageFormat& output() const { return output_; }

    // How long each stage of the latest frame took to queue, which on the CPU is to run.
    [[nodiscard]] const std::vector<double>& stage_seconds() const { return stage_seconds_; }

    // Moves every frame on by one step. `fill`, unless it is null, writes a new frame into pinned
    // memory. `take` gets the frame from two steps before, if there is one.
    void advance(const Fill& fill, const Take& take);
    void drain(const Take& take);

  private:
    void step(const Fill& fill, const Take& take);
    void run_stages(const DeviceImage& input, DeviceImage& output);
    void finish_lanes();

    ComputeDevice& device_;
    Chain& chain_;
    ImageFormat input_;
    ImageFormat output_;
    Memory arriving_;
    Memory leaving_;
    // Each step writes one of a pair and reads the other. A single frame needs no second.
    std::optional<DeviceImage> inputs_[2];
    std::optional<DeviceImage> outputs_[2];
    std::vector<double> stage_seconds_;
    std::size_t turn_ = 0;
    bool uploaded_ = false;
    bool computed_ = false;
};

}  // namespace springtide
