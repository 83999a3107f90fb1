// What both kinds of contact read: the constants, each object's surface, and the points on it.
#pragma once

#include "engine/step/particle_store.hpp"

namespace springtide {

template <class Real>
typename kernels::Source<Real>::ContactConstants contact_constants(const Model& model,
                                                                   const GridLayout<Real>& layout);

template <class Real>
struct Surfaces {
    using K = kernels::Source<Real>;

    Surfaces(const Model& model, const ParticleStore<Real>& store);

    typename K::ContactConstants constants;
    Buffer<typename K::Surface> objects;
    // The bodies' come first. Every point of a network follows, for it can touch walls.
    Buffer<typename K::SurfacePoint> points;
    std::uint32_t body_points = 0;
    Buffer<std::uint32_t> around;  // the faces around each point
};

}  // namespace springtide
