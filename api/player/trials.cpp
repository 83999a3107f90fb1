#include "api/player/trials.hpp"

#include <fmt/format.h>

#include <utility>

#include "api/player/model_change.hpp"
#include "engine/model/diagnostics/rigid_fit.hpp"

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

// The reference starts from a model, so this makes one that starts where a run has got to. Rigid
// bodies take their present poses, and the broken springs are left out.
Model model_starting_at(Model model, Particles state) {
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

constexpr TimingPlan timing_while_watched{7, 0.003, 0.15};

Model model_to_measure(Running& running, bool as_it_is) {
    if (as_it_is) return model_starting_at(running.model(), running.capture());
    Model model = running.model();
    stir(model);
    return model;
}

}  // namespace

Trials::Trials(Running& running)
    : time_(is_scheduled(running.model()) || running.status().fault ||
                    running.status().lost(running.model()) > 0
                ? 0
                : running.time()),
      reference_(model_to_measure(running, time_ > 0)) {}

void Trials::measure(const Engine& engine, UiState& now) const {
    const std::string name =
        fmt::format("{} {}", engine.backend_name(),
                    name_of(engine.options().accumulate.value_or(Accumulate::gather)));
    const auto same = [&](const Trial& trial) { return trial.name == name; };
    if (std::any_of(now.trials.begin(), now.trials.end(), same)) return;
    now.trials.push_back(
        {name, compare_strategies(reference_, engine, timing_while_watched).strategies.front()});
    now.trial_time = time_;
}

}  // namespace springtide::viewer
