#pragma once

#include "engine/geometry/region.hpp"
#include "engine/step/particle_store.hpp"

namespace springtide {

// The faces of a box, a sphere or a cylinder.
template <class Real>
void append_faces(const Region& region, const GridLayout<Real>& layout,
                  std::vector<typename kernels::Source<Real>::ZoneFace>& faces) {
    using K = kernels::Source<Real>;
    const auto add = [&](std::uint32_t kind, const Vector& anchor, const Vector& direction,
                         double radius) {
        auto spot = layout.spot_of(anchor, radius);
        spot.cell.label = kind;
        faces.push_back({spot, K::vec4(to_vec3<Real>(direction), 0)});
    };
    region.for_each_plane([&](const Vector& point, const Vector& outward, bool /*closed*/) {
        add(ZONE_FLAT, point, outward, 0);
    });
    const Frame frame = region.frame();
    if (frame.flat[0]) return;
    const bool ball = !frame.flat[2] && frame.half[2] > 0;
    add(ZONE_ROUND, frame.centre, ball ? Vector::Zero() : Vector(frame.axes.col(2)), frame.half[0]);
}

}  // namespace springtide
