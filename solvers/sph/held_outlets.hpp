// The outlets that hold a pressure or a level, as a term. It must come after every other that
// pushes the fluid.
#pragma once

#include "engine/model/fluid/opening_laws.hpp"
#include "engine/step/term.hpp"
#include "solvers/sph/drain_count.hpp"

namespace springtide {

template <class Real>
class HeldOutlets final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;
    using Vectors = Buffer<typename K::Vec4>;

    HeldOutlets(const Model& model, ParticleStore<Real>& store);

    void use(Accumulate accumulate) override;
    void set_numerics(const Numerics& numerics) override { numerics_ = numerics; }
    bool prepare(double time, double span, const Clock& clock) override;
    void drift(Clock& clock) override;
    // Between the two passes of SPH.
    void hold_pressures(const Clock& clock, const Buffer<typename K::Fluid>& fluids,
                        Buffer<typename K::FluidState>& states, Buffer<Real>& compressions,
                        Buffer<typename K::Symmetric>& corrections);
    void add_forces(Clock& clock) override;
    [[nodiscard]] bool transports() const override { return model_.numerics.shifts(); }
    void find_transport(const Clock& clock, Vectors& transport, Vectors& carried) override;
    bool join_coasting(kernels::Coast<Real>& /*coast*/) override { return true; }
    void report(SolverStatus& status) override;
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

  private:
    void upload_outlets();
    void share_sites(const std::vector<typename K::OutletSite>& before);
    [[nodiscard]] std::uint32_t count() const { return std::uint32_t(laws_.size()); }

    const Model& model_;
    ParticleStore<Real>& store_;
    ComputeDevice& device_;
    Numerics numerics_ = model_.numerics;  // at the present sound speed
    typename K::ContactConstants lengths_;
    std::vector<HeldPressure> laws_;
    std::vector<typename K::OutletSite> first_sites_;
    double batch_start_ = 0, batch_span_ = 0;  // s
    Buffer<typename K::HeldOutlet> outlets_{device_, 0};
    Buffer<typename K::OutletSite> sites_{device_, 0};
    Buffer<typename K::OutletSound> sound_{device_, 1};
    Buffer<typename K::Vec3> inflow_{device_, 1};
    DrainCount drained_{device_};
};

}  // namespace springtide
