// Weakly compressible SPH with its walls, its coupling to bodies and its surface tension, as a
// force term.
#pragma once

#include <map>

#include "solvers/sph/boundary.hpp"
#include "solvers/sph/held_outlets.hpp"
#include "solvers/sph/mixed_regions.hpp"
#include "solvers/sph/point_sampler.hpp"
#include "solvers/sph/shear_laws.hpp"
#include "solvers/sph/tension.hpp"

namespace springtide {

template <class Real>
class SphTerm final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;
    using Vectors = Buffer<typename K::Vec4>;

    // `walls` must have each sample of a still wall that lies on the store's grid, and must last.
    SphTerm(const Model& model, const std::vector<WallParticle>& walls, ParticleStore<Real>& store,
            Tracks<Real>& tracks);

    void sort() override {
        if (boundary_) boundary_->pose_and_sort();
    }
    void add_forces(Clock& clock) override;
    bool set_forces_and_kick(Clock& clock) override;
    bool join_coasting(kernels::Coast<Real>& /*coast*/) override { return true; }
    void use(Accumulate accumulate) override;
    void set_numerics(const Numerics& numerics) override;
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;
    [[nodiscard]] bool transports() const override { return model_.numerics.shifts(); }
    void find_transport(const Clock& clock, Vectors& transport, Vectors& carried) override;

    // Its parts that act on the whole of the fluid's force, and so come after all other terms.
    void add_last_terms_to(std::vector<Term<Real>*>& terms);

    // Brings any ghosts up to the end of the step, for probes and frames.
    void settle_ghosts() { store_.update_ghosts(store_.sorted.motions, airs_); }

    // As in Solver.
    void watch(const std::vector<SamplePoint>& points) { sampler_.watch(points); }
    std::vector<FieldSample> sample() {
        return sampler_.sample(constants_, tracks_.hydrostatic(), fluids_, states_, walls_,
                               boundary());
    }

    // Null if nothing that the fluid meets moves.
    [[nodiscard]] Boundary<Real>* boundary() { return boundary_ ? &*boundary_ : nullptr; }

    // The load of the fluid on a wall, or on a body, counted on from the walls.
    Load load_on(std::size_t owner, const Vector& about, const Clock& clock, Gauges<Real>& gauges);

  private:
    using Work = std::function<void()>;
    using Layer = typename Passes<Real>::Layer;
    using Positions = Buffer<typename K::Position>;

    // The walls as a force probe sees them: only one has any volume.
    struct OneWall {
        Positions positions;
        Buffer<std::uint8_t> near;
    };

    struct ViscousStages final : Term<Real> {
        explicit ViscousStages(SphTerm& of) : sph(of) {}
        void add_forces(Clock& /*clock*/) override { sph.run_viscous_stages(); }
        SphTerm& sph;
    };

    [[nodiscard]] SumRange sum_range() const;
    [[nodiscard]] Layer wall_layer() const;
    // The fluid, and each boundary that there is.
    [[nodiscard]] std::vector<Layer> layers() const;
    // `alone` is as in Term::set_forces_and_kick.
    void meet_pairs(Clock& clock, bool alone);
    // The still walls' part of a pass of the fluid, unless the fluid's own kernel does that.
    void meet_walls(const PassKernels& pass, std::size_t threads_per_unit);
    void moments_pass();
    void density_pass(bool alone);
    void pressure_pass(Clock& clock, bool alone);
    void shared_pressure_pass(const PassKernels& of_fluid, const Work& of_boundary, bool alone,
                              const PassKernels* of_unmixed);
    void extrapolate_to_walls(typename K::Slab slab);
    // The arguments of a pass between fluid particles: one that is always gathered, and one that
    // follows the strategy.
    [[nodiscard]] typename Passes<Real>::Arguments gathered_within_fluid() const;
    [[nodiscard]] typename Passes<Real>::Arguments within_fluid() const;
    // Runs the parts of a pass side by side, and then adds up their sums. `of_unmixed`, if there is
    // one, is a shorter law that gives the same as `of_fluid` away from other fluids.
    void run_pass(const PassKernels& of_fluid, const Work& of_walls, const Work& of_boundary,
                  bool alone, const PassKernels* of_unmixed = nullptr);
    // Its part between the fluid particles of a slab, and its end.
    void meet_fluid(const PassKernels& of_fluid, bool alone, const PassKernels* of_unmixed,
                    typename K::Slab slab);
    void join(const PassKernels& of_fluid, bool alone);
    // The same for a pass that has one description for both the walls and the moving boundary.
    void run_pass(const PassKernels& of_fluid, const PassKernels& of_solids, bool lists);
    void run_viscous_stages();
    Load sum_load_on(std::size_t owner, const Vector& about, const Clock& clock,
                     Gauges<Real>& gauges);
    const OneWall& only(std::size_t wall);

    const Model& model_;
    const std::vector<WallParticle>& wall_particles_;
    ParticleStore<Real>& store_;
    const Tracks<Real>& tracks_;
    const Kernels<Real>& kernels_;
    Numerics numerics_ = model_.numerics;  // at the present sound speed
    typename K::SphConstants constants_;
    Buffer<typename K::Fluid> fluids_;
    Buffer<typename K::FluidState> states_;
    Buffer<Real> airs_;
    Buffer<Real> compressions_;
    typename ParticleStore<Real>::FixedLayer walls_;
    Buffer<typename K::WallSample> wall_samples_;
    Buffer<typename K::SampleState> wall_states_;
    Passes<Real> passes_{store_, constants_, walls_.order.size() + count_boundary_samples(model_)};
    // A particle's sums wait in these until every layer's part of a pass has ended.
    Accumulator<Real> fluid_sums_{kernels_, MOST_SUM_VECTORS* store_.capacity()};
    Vectors wall_sums_{kernels_.device, walls_.order.empty() ? 0 : fluid_sums_.sums.size()};
    // The fluid that is near a wall or the moving boundary, and the wall samples near fluid.
    typename Passes<Real>::List near_fluid_ = passes_.make_list(
        walls_.order.empty() && count_boundary_samples(model_) == 0 ? 0 : store_.capacity(),
        FLUID_RUN_BITS);
    typename Passes<Real>::List wet_walls_ = passes_.make_list(walls_.order.size(), 0);

    std::optional<Boundary<Real>> boundary_;
    std::optional<MixedRegions<Real>> regions_;
    std::optional<Tension<Real>> tension_;
    std::optional<ShearLaws<Real>> shear_laws_;
    std::optional<HeldOutlets<Real>> outlets_;
    Buffer<typename K::Symmetric> corrections_{kernels_.device,
                                               numerics_.corrects_gradient ? store_.capacity() : 0};
    Buffer<typename K::Symmetric> strain_rates_{kernels_.device, corrections_.size()};
    // A flag of nearness for each cell, of which none is set.
    Buffer<std::uint8_t> near_nothing_{kernels_.device,
                                       numerics_.corrects_gradient ? walls_.near.size() : 0};
    ViscousStages stages_{*this};
    std::vector<Vectors> changes_;  // of velocity, in the last two of those stages
    Buffer<typename K::Viscosity> no_viscosities_{kernels_.device, 0};
    Buffer<Real> grips_{kernels_.device, numerics_.viscous_stages > 1 ? store_.capacity() : 0};
    Clock backwards_{kernels_.device, 1};
    std::map<std::size_t, OneWall> probed_walls_;
    PointSampler<Real> sampler_{store_};
};

}  // namespace springtide
