// The stages in which a thick fluid's viscosity acts, from docs/viscosity.md.
#pragma once

#include "engine/model/defaults/viscous_stages.hpp"
#include "solvers/reference/fluid/sph_equations.hpp"

namespace springtide::reference {

// The drag of a point of a wall on a particle, which the offset points from, for this difference in
// velocity.
inline Vector wall_drag(const SphEquations& equations, std::size_t i, const BoundaryPoint& wall,
                        const Vector& offset, const Vector& velocity) {
    const Neighbourhood& around = equations.around;
    if (wall.slip) return Vector::Zero();
    return equations.densities.resistance(i).own * wall.volume / around.rest_volume(i) *
           wall.lever(offset, around.spacing) * around.viscous_pull(offset, velocity);
}

// How many times as heavy a particle must be, for the stages to bear the walls' drag on it.
inline double heaviness_of(const SphEquations& equations, std::size_t i) {
    const Neighbourhood& around = equations.around;
    const Model& model = around.model;
    // For the walls that stand still, and for the rest.
    std::array<Eigen::Matrix3d, 2> drags{Eigen::Matrix3d::Zero(), Eigen::Matrix3d::Zero()};
    around.meet_walls(around.fluid.position[i], [&](std::size_t w, const Vector& offset) {
        const BoundaryPoint& wall = around.boundary()[w];
        const bool still = wall.owner && !model.solids[*wall.owner].moves;
        for (int axis = 0; axis < 3; ++axis)
            drags[still ? 0 : 1].col(axis) +=
                wall_drag(equations, i, wall, offset, Vector::Unit(axis));
    });
    const double grip =
        (drags[0].norm() + drags[1].norm()) * model.numerics.staged_step / around.fluid.mass[i];
    return std::max(
        1.0,
        decay_beside_walls / fastest_viscous_decay(model.scene.sph.smoothing_ratio) +
            grip / reach_of_stages(model.numerics.viscous_stages, model.numerics.stage_damping));
}

// Replaces each force with the one that the viscosity leaves of it over a step.
inline void take_viscous_stages(const SphEquations& equations, std::vector<Rates>& rates) {
    const Neighbourhood& around = equations.around;
    const Numerics& numerics = around.model.numerics;
    if (numerics.viscous_stages == 1) return;
    const Particles& fluid = around.fluid;
    const Vector& gravity = around.model.scene.simulation.gravity;
    std::vector<std::vector<std::pair<std::size_t, Vector>>> particles(fluid.size());
    auto walls = particles;
    std::vector<double> heaviness(fluid.size());
    for (std::size_t i = 0; i < fluid.size(); ++i) {
        heaviness[i] = heaviness_of(equations, i);
        around.meet_fluid(fluid.position[i], [&](std::size_t j, const Vector& to) {
            particles[i].emplace_back(j, to);
        });
        around.meet_walls(fluid.position[i],
                          [&](std::size_t w, const Vector& to) { walls[i].emplace_back(w, to); });
    }
    // These are accelerations.
    std::vector<Vector> last(fluid.size(), Vector::Zero());
    std::vector<Vector> older = last;
    for (const ViscousStage& stage :
         viscous_stages(numerics.viscous_stages, numerics.stage_damping)) {
        for (std::size_t i = 0; i < fluid.size(); ++i) {
            const Resistance& own = equations.densities.resistance(i);
            Vector drag = Vector::Zero();  // N/s
            for (const auto& [j, offset] : particles[i])
                drag += harmonic_mean(own.total, equations.densities.resistance(j).total) *
                        around.viscous_pull(offset, last[j] - last[i]);
            for (const auto& [w, offset] : walls[i]) {
                const BoundaryPoint& wall = around.boundary()[w];
                drag += wall_drag(equations, i, wall, offset,
                                  stage.reached * wall.acceleration - last[i]);
            }
            older[i] =
                stage.last * last[i] + stage.older * older[i] +
                stage.gain / heaviness[i] *
                    (gravity + (rates[i].force + numerics.staged_step * drag) / fluid.mass[i]);
        }
        std::swap(last, older);
    }
    for (std::size_t i = 0; i < fluid.size(); ++i)
        rates[i].force = fluid.mass[i] * (last[i] - gravity);
}

}  // namespace springtide::reference
