// A scene as its author wrote it. docs/scenes.md describes every field.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace springtide {

using Vector = Eigen::Vector3d;
using Bounds = Eigen::AlignedBox3d;

struct Box {
    Vector min = Vector::Zero();
    Vector max = Vector::Zero();
};

struct Sphere {
    Vector center = Vector::Zero();
    double radius = 0;
};

struct Cylinder {
    Vector from = Vector::Zero();
    Vector to = Vector::Zero();
    double radius = 0;
};

using Shape = std::variant<Box, Sphere, Cylinder>;

// One of +x, -x, +y, -y, +z and -z.
struct Direction {
    int axis = 0;
    int sign = 1;
    [[nodiscard]] Vector vector() const { return sign * Vector::Unit(axis); }
};

// Each definition's `place` is where it was written, such as "tank.toml:14:1", for messages.

struct SimulationDefinition {
    std::string place = "[simulation]";
    double duration = 0;  // s
    double spacing = 0;   // m
    int dimensions = 3;
    Vector gravity{0, 0, -9.81};      // m/s²
    std::optional<double> time_step;  // s; adaptive if absent
    std::optional<Bounds> domain;     // m
    std::array<bool, 3> periodic{};
};

struct OutputDefinition {
    double interval = 0;        // s
    double probe_interval = 0;  // s
};

struct SphDefinition {
    double smoothing_ratio = 1.5;                // h / spacing; the support is 2h
    std::optional<double> sound_speed;           // m/s
    std::optional<double> artificial_viscosity;  // Monaghan's alpha
    double density_diffusion = 0.1;              // delta
    double cfl = 0.8;
    bool shifting = false;
};

struct FluidDefinition {
    std::string place;
    std::string name;
    Shape shape;
    double density = 1000;             // kg/m³
    double viscosity = 1e-6;           // kinematic, m²/s
    Vector velocity = Vector::Zero();  // m/s
};

struct WallDefinition {
    std::string place;
    std::string name;
    Shape shape;
    bool container = false;
    std::vector<Direction> open;
    bool slip = false;
    double friction = 0;               // Coulomb's coefficient; it acts on solids, not on fluid
    Vector velocity = Vector::Zero();  // of the surface, m/s
};

enum class ProbeKind { pressure, velocity, height, front, force };

struct ProbeDefinition {
    std::string place;
    std::string name;
    ProbeKind kind = ProbeKind::pressure;
    Vector at = Vector::Zero();  // m
    std::size_t of = 0;          // the index of a fluid (front) or a wall (force)
    Direction direction;
};

struct Scene {
    std::string text;                    // the file as it was read
    std::vector<std::string> overrides;  // each --set that was applied to it
    SimulationDefinition simulation;
    OutputDefinition output;
    SphDefinition sph;
    std::vector<FluidDefinition> fluids;
    std::vector<WallDefinition> walls;
    std::vector<ProbeDefinition> probes;
};

}  // namespace springtide
