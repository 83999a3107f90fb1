#include "viewer/play/trials.hpp"

#include <fmt/format.h>

#include "viewer/play/carry_on.hpp"

namespace springtide::viewer {
namespace {

constexpr TimingPlan timing_while_watched{7, 0.003, 0.15};

Model model_to_measure(Running& running, bool as_it_is) {
    if (as_it_is) return carried_on(running.model(), running.capture().state);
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

void Trials::measure(const Engine& engine, Situation& now) const {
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
