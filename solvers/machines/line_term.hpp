// The fluid's load on networks that have a diameter, as a term that follows every other force.
#pragma once

#include "solvers/machines/machine_kernel.hpp"
#include "solvers/motion/tracks.hpp"

namespace springtide {

template <class Real>
class LineTerm final : public Term<Real> {
  public:
    using M = kernels::MachineSource<Real>;
    using Clock = Buffer<typename M::Clock>;

    // `boundary` is the layer of the moving boundary, or null if there is none.
    LineTerm(const Model& model, ParticleStore<Real>& store, const Tracks<Real>& tracks,
             const std::vector<WallParticle>& walls, const ParticleStore<Real>* boundary);

    [[nodiscard]] bool idle() const override { return true; }
    // The fluid is read once in each of its steps, and substeps use the last reading.
    void end_forces(Clock& clock) override;
    void kick_by_change(const Clock& /*clock*/, Clock& /*solid_clock*/) override { sample(); }
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

  private:
    void sample();

    ParticleStore<Real>& store_;
    const Tracks<Real>& tracks_;
    const ParticleStore<Real>* boundary_;
    ComputeDevice& device_ = store_.kernels.device;
    typename M::ContactConstants contact_;
    typename M::LineConstants constants_;
    typename ParticleStore<Real>::FixedLayer walls_;
    Buffer<Real> densities_{device_, 0};
    Buffer<typename M::LinePoint> points_{device_, 0};
    Buffer<typename M::HalfSpring> halves_{device_, 0};
    Buffer<typename M::LineFlow> flows_{device_, 0};
    Buffer<std::uint32_t> cells_{device_, 0};

    SPRINGTIDE_MACHINE_KERNEL(sample_line_flows);
    SPRINGTIDE_MACHINE_KERNEL(add_line_loads);
};

}  // namespace springtide
