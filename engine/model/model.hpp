// A scene with every default resolved and every shape turned into particles. It knows no device.
#pragma once

#include <cstdint>

#include "engine/model/region.hpp"
#include "engine/model/scene.hpp"

namespace springtide {

// Moving particles, in order of id. In 2-D, masses and volumes are per metre along y.
struct Particles {
    std::vector<std::uint32_t> id;
    std::vector<std::uint32_t> object;  // an index into Scene::fluids
    std::vector<double> mass;           // kg
    std::vector<Vector> position;       // m
    std::vector<Vector> velocity;       // m/s
    std::vector<double> density;        // kg/m³

    [[nodiscard]] std::size_t size() const { return id.size(); }
    void resize(std::size_t count);
};

// A point inside a wall, within the support of its surface.
struct WallParticle {
    Vector position;
    Vector normal;  // towards the fluid; zero where no one face is nearest
    double depth;   // m below the surface
    double volume;  // m³
    std::uint32_t wall;
};

struct Numerics {
    double smoothing_length = 0;  // m
    double sound_speed = 0;       // m/s, in the densest fluid
    double bulk_modulus = 0;      // Pa, in every fluid
    double artificial_viscosity = 0;
    // Gravity less its parts along periodic axes, which no pressure can balance.
    Vector balanced_gravity = Vector::Zero();
    int wall_layers = 0;

    // The adaptive step is the least of courant_length / (fastest_sound + top speed),
    // sqrt(fall_length / top acceleration) and viscous_step.
    double courant_length = 0;
    double fastest_sound = 0;
    double fall_length = 0;
    double viscous_step = 0;
    double speed_limit = 0;  // m/s; a faster particle has diverged

    [[nodiscard]] double support() const { return 2 * smoothing_length; }
    [[nodiscard]] double stable_step_at_rest() const;
    // Tait's equation and its inverse. Compression is density / rest density - 1.
    [[nodiscard]] double pressure_at(double compression) const;
    [[nodiscard]] double compression_at(double pressure) const;
};

// A wall's solid matter.
struct WallSolid {
    Region region;
    bool container;
    double thickness;  // of a container's sides

    [[nodiscard]] bool contains(const Vector& point) const;
};

struct Model {
    Scene scene;
    Numerics numerics;
    Bounds domain;  // a particle that leaves it is lost
    std::vector<WallSolid> solids;
    std::vector<WallParticle> walls;
    Particles particles;

    double mean_volume = 0;  // of the fluid particles at the start, m³
    std::vector<std::string> warnings;

    [[nodiscard]] int dimensions() const { return scene.simulation.dimensions; }
    [[nodiscard]] bool inside_wall(const Vector& point) const;
    [[nodiscard]] double compression_of(const Particles& state, std::size_t index) const;
};

// Throws InputError for a scene that cannot be simulated.
Model build_model(Scene scene);

}  // namespace springtide
