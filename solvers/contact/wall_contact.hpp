// Contact between solids and walls, as a force term.
#pragma once

#include "solvers/contact/surfaces.hpp"
#include "solvers/motion/tracks.hpp"

namespace springtide {

// The faces of a box, a sphere or a cylinder.
template <class Real>
void append_faces(const Region& region, const GridLayout<Real>& layout,
                  std::vector<typename kernels::Source<Real>::WallFace>& faces) {
    using K = kernels::Source<Real>;
    const auto add = [&](std::uint32_t kind, const Vector& anchor, const Vector& direction,
                         double radius) {
        auto spot = layout.spot_of(anchor, radius);
        spot.cell.label = kind;
        faces.push_back({spot, K::vec4(to_vec3<Real>(direction), 0)});
    };
    region.for_each_plane([&](const Vector& point, const Vector& outward, bool closed) {
        add(closed ? WALL_FLAT : WALL_OPEN, point, outward, 0);
    });
    const Frame frame = region.frame();
    if (frame.flat[0]) return;
    const bool ball = !frame.flat[2] && frame.half[2] > 0;
    add(WALL_ROUND, frame.centre, ball ? Vector::Zero() : Vector(frame.axes.col(2)), frame.half[0]);
}

template <class Real>
class WallContact final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Vectors = Buffer<typename K::Vec4>;

    WallContact(const Model& model, ParticleStore<Real>& store, const Surfaces<Real>& surfaces,
                Tracks<Real>& tracks);

    void use(Accumulate /*accumulate*/) override { slips_.clear(); }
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
