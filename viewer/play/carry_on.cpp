#include "viewer/play/carry_on.hpp"

#include <utility>

#include "engine/model/formulas/formula.hpp"
#include "engine/model/rigid_fit.hpp"

namespace springtide::viewer {
namespace {

void pose_rigid_body(Model& model, Structure& structure, RigidBody& rigid) {
    const Particles& state = model.particles;
    const SolidObject& object = structure.objects[rigid.body];
    const auto solids = state.id.begin() + std::ptrdiff_t(model.fluid_count(state));
    const auto first =
        std::size_t(std::lower_bound(solids, state.id.end(), structure.first_id + object.first) -
                    state.id.begin());
    const RigidFit fit =
        fit_rigid_body(model, rigid, &state.position.at(first), &state.velocity.at(first));
    const Eigen::Matrix3d& turn = fit.turn;
    const auto move = [&](Vector& point) { point = fit.moved(point); };
    for (std::size_t k = 0; k < object.count; ++k) move(structure.rest[object.first + k]);
    for (MooringDefinition& line : model.scene.bodies[rigid.body].moorings) move(line.at);
    move(rigid.centre);
    rigid.placement.linear() = turn * rigid.placement.linear();
    rigid.placement.translation() = fit.moved(rigid.placement.translation());
    if (!rigid.hinged) move(rigid.origin);
    rigid.inertia = turn * rigid.inertia * turn.transpose();
    rigid.inverse_inertia = turn * rigid.inverse_inertia * turn.transpose();
    rigid.spin = fit.spin;
    rigid.velocity = fit.velocity_at(rigid.origin);
    if (rigid.hinged) rigid.velocity.setZero();
}

}  // namespace

bool is_scheduled(const Model& model) {
    const std::vector<WallDefinition>& walls = model.scene.walls;
    const auto reads_time = [](const Formula* one) { return one->expression.uses(slots::time); };
    return std::ranges::any_of(force_formulas(model.scene), reads_time) || !model.inlets.empty() ||
           model.scene.simulation.gravity_change ||
           std::any_of(walls.begin(), walls.end(), [](const auto& wall) { return wall.motion; });
}

Model changed_model(Scene scene, const Model& old, double sound_speed_gain) {
    Model model = build_model(scene);
    const double reached = sound_speed_gain * old.numerics.sound_speed;
    if (!scene.fluids.empty() && model.numerics.sound_speed < reached) {
        (scene.sph.sound_speed ? scene.sph.sound_speed : scene.sph.first_sound_speed) = reached;
        model = build_model(std::move(scene));
    }
    model.domain.extend(old.domain);
    Numerics& numerics = model.numerics;
    numerics.speed_limit = std::max(numerics.speed_limit, old.numerics.speed_limit);
    numerics.solid.largest_force =
        std::max(numerics.solid.largest_force, old.numerics.solid.largest_force);
    return model;
}

Model carried_on(Model model, Particles state) {
    const std::vector<std::uint32_t> broken = std::exchange(state.broken_springs, {});
    model.particles = std::move(state);
    if (broken.empty() && model.structure->rigid_bodies.empty()) return model;
    const auto structure = std::make_shared<Structure>(*model.structure);
    for (RigidBody& rigid : structure->rigid_bodies) pose_rigid_body(model, *structure, rigid);
    structure->springs.list.clear();
    for (std::uint32_t k = 0; k < model.structure->springs.list.size(); ++k) {
        if (!std::binary_search(broken.begin(), broken.end(), k))
            structure->springs.list.push_back(model.structure->springs.list[k]);
    }
    model.structure = structure;
    return model;
}

std::vector<std::uint32_t> all_broken(const std::vector<std::uint32_t>& left_out,
                                      const std::vector<std::uint32_t>& since) {
    std::vector<std::uint32_t> all;
    std::uint32_t passed = 0;
    for (const std::uint32_t index : since) {
        while (passed < left_out.size() && left_out[passed] <= index + passed)
            all.push_back(left_out[passed++]);
        all.push_back(index + passed);
    }
    all.insert(all.end(), left_out.begin() + passed, left_out.end());
    return all;
}

}  // namespace springtide::viewer
