// Launches the kernels of kernels/teams/, for the scenes and devices that they serve.
#pragma once

#include "solvers/sph/boundary.hpp"

namespace springtide {

class Teams {
  public:
    using K = kernels::Source<float>;

    // What they work on, which must outlive them.
    struct Subject {
        const Model& model;
        const Numerics& numerics;
        ParticleStore<float>& store;
        const K::SphConstants& constants;
        const Buffer<K::Fluid>& fluids;
        Buffer<K::FluidState>& states;
        const Buffer<K::Vec3>& head;
        const ParticleStore<float>::FixedLayer& walls;
        const Buffer<K::WallSample>& wall_samples;
        Buffer<float>& wall_pressures;
        Boundary<float>* boundary;  // null if none moves
    };

    static bool serve(const Device& device, const K::Grid& grid, const K::SphConstants& constants);
    // The device memory that they add.
    static std::size_t bytes_for(std::size_t particles, std::size_t wall_particles, bool moving);

    explicit Teams(const Subject& subject);
    ~Teams();

    // Both passes. `alone` is as in Term::set_forces_and_kick.
    void meet_pairs(Buffer<K::Clock>& clock, bool alone);

  private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace springtide
