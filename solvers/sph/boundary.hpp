// The boundary that moves, and its coupling with the fluid. Its samples are the moving walls', the
// inlets' and then the bodies'.
#pragma once

#include "engine/step/gauges.hpp"
#include "solvers/motion/tracks.hpp"
#include "solvers/sph/films.hpp"

namespace springtide {

std::size_t count_boundary_samples(const Model& model);

template <class Real>
class Boundary {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;
    using Vectors = Buffer<typename K::Vec4>;

    // It binds its buffers in `passes`.
    Boundary(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks,
             Passes<Real>& passes);

    void use(Accumulate accumulate, SumRange range);
    void set_numerics(const Numerics& numerics, SumRange range);

    // The parts of a step, in order. The last two set their sums apart, for the fluid's pass to
    // add.
    void pose_and_sort();
    void density_pass();
    void pressure_pass(Clock& clock, const typename Passes<Real>::Layer& still_walls);

    // A pass that serves the still walls too. If it `lists`, it first finds the fluid that is near.
    void run_on_fluid(const PassKernels& pass, bool lists);

    // For BorrowedMass. These are by the samples' ids, and the bodies' come last.
    [[nodiscard]] Vectors& loads() { return layer_.forces.sums; }
    [[nodiscard]] const Vectors& lifts() const { return lifts_; }
    [[nodiscard]] Vectors& lendings() { return lendings_; }
    // Once it has changed those, this passes them on to the bodies and the fluid.
    void pass_on_lendings();

    void save(SavedState& state) const {
        if (films_) films_->save(state);
    }
    void restore(const SavedState& state) {
        if (films_) films_->restore(state);
    }

    // The load of the fluid on a wall that moves, or on a body, counted on from the walls.
    Load load_on(std::size_t owner, const Vector& about, Gauges<Real>& gauges);
    // The load of the films under bodies on the still walls that have any volume in this layer.
    Load film_load_on(const typename Passes<Real>::Layer& still_walls, const Vector& about,
                      Gauges<Real>& gauges);

    // The id of the sample that comes out at an inlet's first site. The other sites' follow it.
    [[nodiscard]] std::uint32_t first_sample_of(std::size_t inlet) const {
        return first_of_inlet_[inlet];
    }
    [[nodiscard]] Buffer<Real>& pressures() { return pressures_; }
    [[nodiscard]] const ParticleStore<Real>& layer() const { return layer_; }
    [[nodiscard]] typename Passes<Real>::Layer neighbours() const;

  private:
    void list_tracked_samples();
    void list_body_samples();
    void add_stress_reactions(typename Passes<Real>::Arguments arguments);
    void share_samples();
    void pass_on_loads();
    Vectors& probed();
    // The arguments of a pass that acts on the fluid, and of one that acts on the samples.
    [[nodiscard]] typename Passes<Real>::Arguments on_fluid() const;
    [[nodiscard]] typename Passes<Real>::Arguments on_samples() const;

    const Model& model_;
    ParticleStore<Real>& store_;
    Tracks<Real>& tracks_;
    const Passes<Real>& passes_;
    ComputeDevice& device_;
    typename K::ContactConstants lengths_;
    typename K::BoundaryConstants constants_;
    ParticleStore<Real> layer_;  // Its forces are the samples' loads, by id.
    std::vector<std::uint32_t> owners_;
    std::vector<std::uint32_t> first_of_inlet_;
    Buffer<typename K::TrackedSample> tracked_{device_, 0};
    Buffer<typename K::BodyPiece> pieces_{device_, 0};
    Buffer<typename K::WettedPoint> wetted_{device_, 0};
    Buffer<std::uint32_t> lists_{device_, 0};
    Buffer<typename K::Tag> blamed_{device_, 0};  // the point to name if a load overflows
    Buffer<typename K::BoundarySample> samples_{device_, layer_.capacity()};
    Buffer<typename K::BoundarySample> sorted_samples_{device_, layer_.capacity()};
    Buffer<Real> pressures_{device_, layer_.capacity()};
    Buffer<std::uint8_t> near_{device_, store_.grid().cell_count};
    Vectors sums_{device_, MOST_SUM_VECTORS* store_.capacity()};  // by each particle of fluid
    typename Passes<Real>::List near_fluid_ = passes_.make_list(store_.capacity(), FLUID_RUN_BITS);
    // What a sample feels that no particle feels in reverse: its film, or the buoyancy of cloth.
    Vectors lifts_{device_, layer_.capacity()};
    Vectors lendings_{device_, layer_.capacity()};
    std::optional<Films<Real>> films_;
    Vectors probed_{device_, 0};
};

}  // namespace springtide
