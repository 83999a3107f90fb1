// Weakly compressible SPH with its walls, its coupling to bodies and its surface tension, as a
// force term.
#pragma once

#include <map>

#include "solvers/sph/boundary.hpp"
#include "solvers/sph/point_sampler.hpp"
#include "solvers/sph/teams.hpp"
#include "solvers/sph/tension.hpp"

namespace springtide {

template <class Real>
class SphTerm final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;
    using Vectors = Buffer<typename K::Vec4>;

    SphTerm(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks);

    void sort() override {
        if (boundary_) boundary_->pose_and_sort();
    }
    void add_forces(Clock& clock) override;
    bool set_forces_and_kick(Clock& clock) override;
    void use(Accumulate accumulate) override;
    void set_numerics(const Numerics& numerics) override;
    [[nodiscard]] bool transports() const override { return model_.numerics.shifting; }
    void find_transport(const Clock& clock, Vectors& transport, Vectors& carried) override;

    // As in Solver.
    void watch(const std::vector<SamplePoint>& points) { sampler_.watch(points); }
    std::vector<FieldSample> sample() {
        return sampler_.sample(constants_, tracks_.head(), fluids_, states_, walls_, boundary());
    }

    // Null if nothing that the fluid meets moves.
    [[nodiscard]] Boundary<Real>* boundary() { return boundary_ ? &*boundary_ : nullptr; }

    // Writes the force of one wall that stands still on each particle.
    void find_forces_from(std::size_t wall, const Clock& clock, Vectors& forces);

  private:
    using Work = std::function<void()>;
    using Positions = Buffer<typename K::Position>;

    // The walls as a force probe sees them: only one has any volume.
    struct OneWall {
        Positions positions;
        Buffer<std::uint8_t> near;
    };

    // Calls visit(whether it is a boundary, near, starts, keys, layer) for the fluid and each
    // boundary.
    template <class Visit>
    void for_each_layer(Visit visit);
    [[nodiscard]] SumRange sum_range() const;
    [[nodiscard]] bool in_teams() const { return teams_ && !store_.forces.scatters(); }
    // A pass over the pairs, with the walls' part and the moving boundary's beside it.
    void first_pass(Clock& clock, const Work& walls, const Work& fluid);
    void second_pass(Clock& clock, const Work& walls, const Work& fluid);
    void meet_pairs(Clock& clock);
    void meet_pairs_in_teams(Clock& clock, bool alone);
    void exchange(Clock& clock);
    void push(Clock& clock);
    void find_wall_pressures();
    void exchange_with_walls(const Positions& walls, const Buffer<std::uint8_t>& near,
                             const Clock& clock, Vectors& forces);
    void push_off_walls(const Positions& walls, const Buffer<std::uint8_t>& near, Vectors& forces);
    const OneWall& only(std::size_t wall);

    const Model& model_;
    ParticleStore<Real>& store_;
    const Tracks<Real>& tracks_;
    const Kernels<Real>& kernels_;
    Numerics numerics_ = model_.numerics;  // at the present sound speed
    typename K::SphConstants constants_;
    Buffer<typename K::Fluid> fluids_;
    Buffer<typename K::FluidState> states_;
    typename ParticleStore<Real>::FixedLayer walls_;
    Buffer<typename K::WallSample> wall_samples_;
    Buffer<Real> wall_pressures_;

    std::optional<Boundary<Real>> boundary_;
    std::optional<Teams> teams_;
    std::optional<Tension<Real>> tension_;
    std::map<std::size_t, OneWall> probed_walls_;
    PointSampler<Real> sampler_{store_};
};

}  // namespace springtide
