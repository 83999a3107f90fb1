// The boundary that moves, and its coupling with the fluid. Its samples are the moving walls', the
// inlets' and then the bodies'.
#pragma once

#include "solvers/motion/tracks.hpp"

namespace springtide {

std::size_t count_boundary_samples(const Model& model);

template <class Real>
class Boundary {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;
    using Vectors = Buffer<typename K::Vec4>;

    // It reads `sph` and `states` as they are at each call.
    Boundary(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks,
             const typename K::SphConstants& sph, const Buffer<typename K::Fluid>& fluids,
             const Buffer<typename K::FluidState>& states);

    void use(Accumulate accumulate, SumRange range);
    void set_numerics(const Numerics& numerics, SumRange range);

    // The parts of a step, in order. The density is advanced between the last two.
    void pose_and_sort();
    // Each with other work, beside which it runs on a GPU. That work may write the fluid's forces,
    // but not the positions, motions or states of particles that are near().
    void add_squeeze_beside(const Clock& clock, const std::function<void()>& work);
    void add_forces_beside(Clock& clock, const std::function<void()>& work);

    // For kernels that stand in for those of sph_coupling.h, and set felt(). Each is called with
    // the items and arguments of its portable twin.
    template <class Squeeze>
    void find_squeeze_by(const Squeeze& squeeze, const Clock& clock) {
        find_squeeze(squeeze, clock, felt_);
    }
    template <class Pressure, class Push, class Load>
    void find_forces_by(const Pressure& pressure, const Push& push, const Load& load) {
        find_pressures(pressure);
        gather(push, load, felt_);
    }
    [[nodiscard]] const Vectors& felt() const { return felt_; }

    // The force of the fluid on a wall that moves, or on a body, counted on from the walls.
    Vector force_on(std::size_t owner);

    // The id of the sample that comes out at an inlet's first site. The other sites' follow it.
    [[nodiscard]] std::uint32_t first_sample_of(std::size_t inlet) const {
        return first_of_inlet_[inlet];
    }
    [[nodiscard]] Buffer<Real>& pressures() { return pressures_; }
    [[nodiscard]] const ParticleStore<Real>& layer() const { return layer_; }
    [[nodiscard]] const Buffer<std::uint8_t>& near() const { return near_; }

  private:
    void list_tracked_samples();
    void list_body_samples();
    void push(Clock& clock, Vectors& forces);
    void beside(const std::function<void()>& work, const std::function<void(Vectors&)>& add_to);
    void pass_on_loads();

    template <class Kernel, class... Rest>
    void launch(const Kernel& kernel, std::size_t items, Rest&&... rest) {
        const auto& fluid = store_.sorted;
        const auto& samples = layer_.sorted;
        kernel(items, store_.grid(), sph_, tracks_.head(), fluids_, store_.starts, store_.keys,
               fluid.cells, fluid.positions, fluid.motions, fluid.tags, states_, layer_.starts,
               layer_.keys, samples.cells, samples.positions, samples.motions, samples.tags,
               rest...);
    }

    template <class Squeeze>
    void find_squeeze(const Squeeze& squeeze, const Clock& clock, Vectors& forces) {
        launch(squeeze, store_.capacity(), near_, clock, forces);
    }

    template <class Pressure>
    void find_pressures(const Pressure& pressure) {
        if (!model_.inlets.empty()) pressures_.clear();
        launch(pressure, layer_.capacity(), sorted_samples_, pressures_);
    }

    template <class Push, class Load>
    void gather(const Push& push, const Load& load, Vectors& forces) {
        const auto load_bodies = [&] {
            if (pieces_.size() == 0) return;
            layer_.forces.sums.clear();
            launch(load, layer_.capacity(), constants_, sorted_samples_,
                   std::uint32_t(tracked_.size()), layer_.forces.sums);
            pass_on_loads();
        };
        device_.overlap(load_bodies, [&] {
            launch(push, store_.capacity(), constants_, sorted_samples_, near_, forces);
        });
    }

    const Model& model_;
    ParticleStore<Real>& store_;
    Tracks<Real>& tracks_;
    const typename K::SphConstants& sph_;
    const Buffer<typename K::Fluid>& fluids_;
    const Buffer<typename K::FluidState>& states_;
    Device& device_;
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
    // By each particle of fluid, while its own sums are busy. A CPU does one thing at a time.
    Vectors felt_{device_, device_.info().backend == Backend::cpu ? 0 : store_.capacity()};
    Vectors probed_{device_, 0};
};

}  // namespace springtide
