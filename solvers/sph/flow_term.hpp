// Inlets, outlets and beaches, as a term.
#pragma once

#include "engine/model/fluid/opening_laws.hpp"
#include "solvers/sph/boundary.hpp"
#include "solvers/sph/drain_count.hpp"

namespace springtide {

template <class Real>
class FlowTerm final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;

    // There is a boundary if there are inlets.
    FlowTerm(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks,
             Boundary<Real>* boundary);

    void use(Accumulate accumulate) override;
    void set_numerics(const Numerics& numerics) override { bulk_modulus_ = numerics.bulk_modulus; }
    bool prepare(double time, double span, const Clock& clock) override;
    void drift(Clock& clock) override;
    void add_forces(Clock& clock) override;
    bool join_coasting(kernels::Coast<Real>& /*coast*/) override { return true; }
    void report(SolverStatus& status) override;
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

  private:
    void list_zones();
    void upload_inlets(double most_out = never);  // of the next layer

    const Model& model_;
    ParticleStore<Real>& store_;
    Tracks<Real>& tracks_;
    Boundary<Real>* boundary_;
    ComputeDevice& device_;
    typename K::ContactConstants lengths_;
    double bulk_modulus_ = model_.numerics.bulk_modulus;
    Buffer<typename K::Zone> beaches_{device_, model_.scene.beaches.size()};
    Buffer<typename K::Zone> outlets_{device_, 0};
    Buffer<typename K::ZoneFace> faces_{device_, 0};
    DrainCount drained_{device_};
    Buffer<typename K::InletState> inlets_{device_, model_.inlets.size()};
    Buffer<typename K::InletSite> sites_{device_, model_.inlet_sites()};
    std::vector<std::uint32_t> layers_;         // that each inlet has let in
    double batch_start_ = 0;                    // s
    double batch_span_ = 0;                     // s
    std::vector<std::uint32_t> layers_before_;  // that batch
    InletTravel travel_{model_};                // at its start
};

}  // namespace springtide
