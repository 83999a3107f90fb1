// Contact between solids and walls, as a force term.
#pragma once

#include "solvers/contact/surfaces.hpp"
#include "solvers/motion/tracks.hpp"

namespace springtide {

template <class Real>
class WallContact final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Vectors = Buffer<typename K::Vec4>;

    WallContact(const Model& model, ParticleStore<Real>& store, const Surfaces<Real>& surfaces,
                Tracks<Real>& tracks);

    void use(Accumulate /*accumulate*/) override { slips_.clear(); }
    [[nodiscard]] bool idle() const override { return true; }
    void begin_forces(Buffer<typename K::Clock>& clock) override {
        touch(0, std::uint32_t(walls_.size()), clock, store_.solids.forces.sums);
    }

    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

    // The force of one wall on each point.
    const Vectors& forces_from(std::uint32_t wall);

  private:
    void touch(std::uint32_t first_wall, std::uint32_t end_wall,
               const Buffer<typename K::Clock>& clock, Vectors& forces);

    ParticleStore<Real>& store_;
    const Surfaces<Real>& surfaces_;
    Tracks<Real>& tracks_;
    Real thickness_;
    Buffer<std::uint32_t> nearby_;
    Buffer<typename K::ContactWall> walls_;
    Buffer<typename K::WallFace> faces_;
    Buffer<float> distances_;
    Vectors slips_;
    Buffer<typename K::Clock> stopped_clock_;
    Vectors probed_;
};

}  // namespace springtide
