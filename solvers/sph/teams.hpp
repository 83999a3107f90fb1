// Launches the kernels of kernels/teams/, for the scenes and devices that they serve.
#pragma once

#include "engine/step/particle_store.hpp"

namespace springtide {

class Teams {
  public:
    using K = kernels::Source<float>;

    // What they work on, which must outlive them.
    struct Subject {
        const Model& model;
        ParticleStore<float>& store;
        const K::SphConstants& constants;
        const Buffer<K::Fluid>& fluids;
        Buffer<K::FluidState>& states;
        const Buffer<K::Vec3>& head;
        const ParticleStore<float>::FixedLayer& walls;
        const Buffer<K::WallSample>& wall_samples;
        Buffer<float>& wall_pressures;
        const Buffer<std::uint8_t>* near_boundary;  // null if none moves
    };

    // The two passes. In each, the walls' part may run beside the fluid's, and the end follows
    // both.
    struct Step {
        Teams& teams;
        Buffer<K::Clock>& clock;
        bool alone;  // as in Term::set_forces_and_kick

        void exchange_with_walls() const;
        void exchange() const;
        void end_exchange() const;
        void push_off_walls() const;
        void push() const;
        void end_push() const;
    };

    static bool serve(const Device& device, const K::Grid& grid, const K::SphConstants& constants);
    // The device memory that they add.
    static std::size_t bytes_for(std::size_t particles, std::size_t wall_particles);

    explicit Teams(const Subject& subject);
    ~Teams();

  private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace springtide
