// A scene with every default resolved and every shape turned into particles. It knows no device.
#pragma once

#include <cstdint>
#include <memory>

#include "engine/base/ranks.hpp"
#include "engine/geometry/bounds_tree.hpp"
#include "engine/model/openings.hpp"
#include "engine/model/structure.hpp"
#include "engine/model/wall_solid.hpp"

namespace springtide {

// Cauchy's stress, in Pa and in VTK's order: xx, yy, zz, xy, yz, xz. Tension is positive.
using Stress = std::array<double, 6>;
double von_mises(const Stress& stress);

// Moving particles: the fluid's, then the points of solids, each in order of id. Fluid from inlets
// takes the ids that follow the solids'. In 2-D, masses and volumes are per metre along y.
struct Particles {
    std::vector<std::uint64_t> id;
    std::vector<std::uint32_t> object;          // an index into SceneDefinition::object_names()
    std::vector<double> mass;                   // kg
    std::vector<Vector> position;               // m
    std::vector<Vector> velocity;               // m/s
    std::vector<double> density;                // kg/m³, of fluid; 0 in a solid
    std::vector<float> air;                     // 1 in fluid that air has reached, 0 if sealed
    std::vector<std::uint32_t> broken_springs;  // in order
    // The sound speed that these densities go with, over the model's.
    double sound_speed_gain = 1;
    Motions wall_motions;  // as Solver::wall_motions() gave them with this state
    // Of each joint, m or rad. A ball's is the angle of its twist.
    std::vector<double> joint_coordinates;
    // These are empty unless they were chosen when the state was captured. Each is zero in the
    // rows that it does not apply to.
    std::vector<Stress> stress;     // of soft bodies and cloth
    std::vector<Vector> vorticity;  // of fluid, 1/s
    std::vector<double> viscosity;  // of fluid, kinematic, m²/s

    [[nodiscard]] std::size_t size() const { return id.size(); }
    void resize(std::size_t count);
    // Copies a row of another state onto the end.
    void append(const Particles& other, std::size_t row);
    // Calls visit(column) for each column that has a value in every row, or is empty.
    template <class Visit>
    void for_each_column(Visit visit) {
        visit(id);
        visit(object);
        visit(mass);
        visit(position);
        visit(velocity);
        visit(density);
        visit(air);
        visit(stress);
        visit(vorticity);
        visit(viscosity);
    }
    // Scales the density and the mass alike, so that the particle keeps its volume.
    void compress(std::size_t row, double compression);
};

// A point inside a wall, within the support of its surface.
struct WallParticle {
    Vector position;
    Vector normal;  // towards the fluid; zero where no one face is nearest
    double depth;   // m below the surface
    double volume;  // m³
    std::uint32_t wall;
};

struct Model {
    SceneDefinition scene;
    Numerics numerics;
    Bounds domain;  // Fluid that leaves it is lost, and so are solids if the scene gives it.
    std::vector<WallSolid> solids;
    // Each wall's matter, and each body, with a spacing to spare. Those of bodies are by index
    // among the displacers.
    BoundsTree wall_tree, displacer_tree;
    std::vector<std::uint32_t> displacer_bodies;  // the index of each displacer among the bodies
    std::vector<Region> displacers;               // the shapes of the bodies other than cloth
    // In order of wall. On several ranks, each has all of those that move, and a share of the rest.
    std::vector<WallParticle> walls;
    std::uint64_t walls_elsewhere = 0;
    // On several ranks, each has a share of the fluid here, and all of the solids.
    Particles particles;
    const Ranks* ranks = &Ranks::alone();
    std::uint64_t fluid_elsewhere = 0;  // the particles that the other ranks have
    std::vector<Inlet> inlets;
    // It can be large and never changes, so copies of a model share it.
    std::shared_ptr<const Structure> structure = std::make_shared<Structure>();

    double mean_volume = 0;  // of the fluid particles at the start, m³
    std::vector<std::string> warnings;

    // The scene's fixed step, or else the adaptive one before anything moves, s.
    [[nodiscard]] double longest_step() const {
        return scene.simulation.time_step.value_or(numerics.step_with(numerics.substeps_at_rest()));
    }
    [[nodiscard]] int dimensions() const { return scene.simulation.dimensions; }
    // Null for a wall that stands still. `latest` is what a solver or its state has.
    [[nodiscard]] const Motion* wall_motion(std::size_t wall, const Motions& latest) const {
        return (latest.empty() ? scene.walls[wall].motion : latest[wall]).get();
    }
    [[nodiscard]] bool inside_wall(const Vector& point, double depth = 0) const;
    // Whether a solid's point there is still in the scene. Solids do not wrap around periodic axes.
    [[nodiscard]] bool holds_solid(const Vector& point) const;
    // The same point within the period of each periodic axis.
    [[nodiscard]] Vector wrapped(Vector point) const;
    [[nodiscard]] bool is_fluid(std::size_t object) const { return object < scene.fluids.size(); }
    // Whether a point is in a body that displaces fluid, at the start.
    [[nodiscard]] bool inside_body(const Vector& point) const;
    // In all inlets. Layer n of the inlets, from 0, takes this many ids from id_count() + n times
    // it.
    [[nodiscard]] std::size_t inlet_sites() const;
    // In the stack behind an inlet.
    [[nodiscard]] int inlet_layers() const { return numerics.wall_layers + 1; }
    // Gravity less its parts along periodic axes.
    [[nodiscard]] Vector balanced_gravity_at(double time) const;
    // One more than the highest id at the start.
    [[nodiscard]] std::size_t id_count() const {
        return structure->size() > 0 || ranks->several() ? structure->first_id + structure->size()
                                                         : particles.id.back() + 1;
    }
    // With about as many more as the inlets will have taken by the end.
    [[nodiscard]] double planned_ids() const;
    // At the start, on all ranks.
    [[nodiscard]] std::uint64_t particle_count() const {
        return particles.size() + fluid_elsewhere;
    }
    [[nodiscard]] std::uint64_t wall_particle_count() const {
        return walls.size() + walls_elsewhere;
    }
    // The row of `particles` that has the solids' first point.
    [[nodiscard]] std::size_t first_solid_row() const { return fluid_count(particles); }
    // The points of solids that belong to bodies, which come before those of networks.
    [[nodiscard]] std::size_t body_points() const {
        return scene.networks.empty() ? structure->size()
                                      : structure->objects[scene.bodies.size()].first;
    }
    // Of a row of `particles`. A solid may start from a later state, away from where its shape is.
    [[nodiscard]] const Vector& place_in_scene(std::size_t row) const {
        return is_fluid(particles.object[row])
                   ? particles.position[row]
                   : structure->rest[particles.id[row] - structure->first_id];
    }
    // The rows at the start of a state that are fluid.
    [[nodiscard]] std::size_t fluid_count(const Particles& state) const;
    // How far beyond its faces a body touches things: half of the thickness of cloth, m.
    [[nodiscard]] double margin_of(std::size_t body) const;
    [[nodiscard]] double compression_of(const Particles& state, std::size_t index) const;
    [[nodiscard]] double pressure_of(const Particles& state, std::size_t index) const;
    // The fluid's bulk modulus when its sound speed has this gain, Pa.
    [[nodiscard]] double bulk_modulus_at(double gain) const {
        return numerics.bulk_modulus * gain * gain;
    }
};

}  // namespace springtide
