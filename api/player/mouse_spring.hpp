// The mouse as a force term: it drags a body by a patch, or stirs the fluid around a point.
#pragma once

#include <utility>

#include "engine/step/term.hpp"
#include "kernels/mouse_spring/source.hpp"

namespace springtide::viewer {

class MouseSpring final : public Term<float> {
  public:
    // `size` is that of the scene, m.
    MouseSpring(const Model& model, ParticleStore<float>& store, double size);

    // An object among the scene's, at a point of it in this state.
    void grab(std::size_t object, const Vector& point, const Particles& state);
    void aim(const Vector& target);
    void release() { holding_ = false; }

    [[nodiscard]] bool holding() const { return holding_; }
    [[nodiscard]] const Vector& place() const { return place_; }
    // It steers once in a batch of steps, so a batch must be no longer than this, s.
    [[nodiscard]] double patience() const { return 0.3 / rate_; }

    bool prepare(double time, double span, const Buffer<K::Clock>& clock) override;
    void add_forces(Buffer<K::Clock>& clock) override;
    void end_forces(Buffer<K::Clock>& clock) override;

  private:
    using H = kernels::MouseSpringSource;
    struct SpringKernels {
        ComputeDevice& device;
        const kernels::Program& program = kernels::program<kernels::Dragging>();
        Kernel<decltype(H::pull_solids)> pull_solids{device, program, "pull_solids"};
        Kernel<decltype(H::stir_fluid)> stir_fluid{device, program, "stir_fluid"};
    };

    void choose_patch(std::size_t object, const Vector& point, const Particles& state);

    const Model& model_;
    ParticleStore<float>& store_;
    ComputeDevice& device_;
    double size_;     // m
    double gravity_;  // m/s², or the Earth's if that is more
    double rate_ = 1;
    bool holding_ = false;
    bool queued_ = false;  // whether the recorded step has the mouse spring as it is now in it
    std::optional<std::uint32_t> anchor_;  // the nearest point of a solid; none in fluid
    Vector offset_;                        // from the anchor to where it was grabbed, m
    Vector place_;
    Vector target_;
    Vector velocity_ = Vector::Zero();
    double steered_at_ = 0;                   // s
    std::unique_ptr<SpringKernels> kernels_;  // OpenCL compiles them, so they wait to be wanted.
    Buffer<H::Grip> grip_{device_, 1};
    Buffer<std::uint32_t> points_{device_, 0};
    Buffer<float> loads_{device_, 0};
    bool changed_ = false;
};

}  // namespace springtide::viewer
