// Weakly compressible SPH and its walls, as a force term.
#pragma once

#include <map>

#include "engine/model/solver.hpp"
#include "engine/step/term.hpp"

namespace springtide {

template <class Real>
class SphTerm final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;
    using Vectors = Buffer<typename K::Vec4>;

    SphTerm(const Model& model, ParticleStore<Real>& store);

    void add_forces(Clock& clock) override;
    void use(Accumulate accumulate) override;
    [[nodiscard]] bool transports() const override { return model_.scene.sph.shifting; }
    void find_transport(const Clock& clock, Vectors& transport) override;

    // As in Solver.
    void watch(const std::vector<Vector>& points);
    std::vector<FieldSample> sample();

    // Writes the force of one wall on each particle.
    void find_forces_from(std::size_t wall, const Clock& clock, Vectors& forces);

  private:
    using Positions = Buffer<typename K::Position>;

    // The walls as a force probe sees them: only one has any volume.
    struct OneWall {
        Positions positions;
        Buffer<std::uint8_t> near;
    };

    struct Points {
        Buffer<std::uint32_t> cells;
        Positions positions;
        Buffer<typename K::PointSample> samples;
    };

    void exchange(Clock& clock);
    void push(Clock& clock);
    void find_wall_pressures();
    void exchange_with_walls(const Positions& walls, const Buffer<std::uint8_t>& near,
                             const Clock& clock, Vectors& forces);
    void push_off_walls(const Positions& walls, const Buffer<std::uint8_t>& near, Vectors& forces);
    const OneWall& only(std::size_t wall);

    const Model& model_;
    ParticleStore<Real>& store_;
    const Kernels<Real>& kernels_;
    typename K::SphConstants constants_;
    Buffer<typename K::Fluid> fluids_;
    Buffer<typename K::FluidState> states_;
    typename ParticleStore<Real>::FixedLayer walls_;
    Buffer<typename K::WallSample> wall_samples_;
    Buffer<Real> wall_pressures_;
    std::map<std::size_t, OneWall> probed_walls_;
    std::optional<Points> points_;
};

}  // namespace springtide
