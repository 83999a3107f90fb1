#include "studies/fit/problem.hpp"

#include <fmt/ranges.h>

#include "engine/base/errors.hpp"
#include "engine/io/file/plain_file.hpp"
#include "engine/io/scene/scene_changes.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "engine/model/setup/build_model.hpp"
#include "studies/sweep/probe_history.hpp"

namespace springtide::fitting {

Problem::Problem(FitDefinition fit) : fit_(std::move(fit)) {
    for (const Parameter& parameter : fit_.parameters) start_.push_back(parameter.start);
    check_bounds();
    const Model model = model_at(start_);
    const SimulationDefinition& simulation = model.scene.simulation;
    if (model.scene.probes.empty())
        throw InputError(fit_.scene.string(), "a fit goes by probes, so add a [probes] table.");
    if (fit_.from >= simulation.duration) {
        throw InputError(
            simulation.place,
            fmt::format("the scene ends at {:g} s, and the fit's range starts at {:g} s.",
                        simulation.duration, fit_.from));
    }
    warnings_ = model.warnings;
    particles_ = model.particles.size();
    const std::vector<Channel> channels = probe_channels(empty_history(model), fit_.scene.string());
    if (fit_.data) misfit_.emplace(fit_, channels, simulation.duration, warnings_);
    goals_.emplace(fit_, channels);
}

// A key or a bound that the scene refuses is told now, and at the parameter.
void Problem::check_bounds() const {
    for (std::size_t k = 0; k < start_.size(); ++k) {
        const Parameter& parameter = fit_.parameters[k];
        Numbers values = start_;
        for (const double bound : {parameter.least, parameter.most}) {
            values[k] = bound;
            try {
                static_cast<void>(scene_at(values));
            } catch (const InputError& error) {
                const std::string_view message = error.what();
                const auto blamed =
                    std::ranges::find_if(fit_.parameters, [&](const Parameter& one) {
                        return message.starts_with(fmt::format("--set {}=", one.key));
                    });
                if (blamed == fit_.parameters.end()) throw;
                throw InputError(blamed->place,
                                 std::string(message.substr(message.find(": ") + 2)));
            }
        }
    }
}

std::uint32_t Problem::fingerprint() const {
    // Any values will do, as long as they do not come from the bounds.
    Numbers marks(start_.size());
    for (std::size_t k = 0; k < marks.size(); ++k) marks[k] = double(k);
    const std::string overrides = fmt::format("{}", fmt::join(overrides_at(marks), "\n"));
    std::string text =
        fmt::format("{}\n{}\n{}\n{} {} {}\n", fit_.scene_text, overrides,
                    files_of({fit_.scene_text, overrides, ""}, fit_.scene.parent_path()),
                    describe(marks), fit_.from, fit_.to);
    if (fit_.objective) text += fit_.objective->text;
    for (const Formula& constraint : fit_.constraints) text += fmt::format("\n{}", constraint.text);
    if (!misfit_) return checksum(text);
    text += fmt::format("\n{} {}", fit_.data->window, fit_.data->displacement);
    for (const Misfit::Column& column : misfit_->columns()) {
        text += fmt::format("\n{} {} {} {}", column.channel, column.weight, column.measured.x,
                            column.measured.y);
    }
    return checksum(text);
}

std::string Problem::describe(const Numbers& values) const {
    std::vector<std::string> parts(values.size());
    for (std::size_t k = 0; k < values.size(); ++k)
        parts[k] = fmt::format("{} = {:.5g}", fit_.parameters[k].name, values[k]);
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> Problem::overrides_at(const Numbers& values) const {
    std::vector<std::string> overrides = fit_.overrides;
    for (std::size_t k = 0; k < values.size(); ++k) {
        const Parameter& parameter = fit_.parameters[k];
        const std::string mark = parameter.placeholder();
        const std::string value = fmt::format("{}", values[k]);
        for (std::string& text : overrides) {
            for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos;)
                text.replace(at, mark.size(), value);
        }
        if (!parameter.key.empty()) overrides.push_back(fmt::format("{}={}", parameter.key, value));
    }
    return overrides;
}

SceneDefinition Problem::scene_at(const Numbers& values) const {
    return parse_scene(fit_.scene_text, fit_.scene.string(), overrides_at(values));
}

Model Problem::model_at(const Numbers& values) const { return build_model(scene_at(values)); }

Recording Problem::record(const Model& model, Solver& solver,
                          const std::function<void(double)>& on_the_way) const {
    const bool data_alone = misfit_ && goals_->channels().empty();
    const double until =
        std::min(model.scene.simulation.duration, data_alone ? misfit_->last_time() : fit_.to);
    RunSummary history = probe_history(
        model, solver, until, [&](const SolverStatus& status) { on_the_way(status.time / until); });
    std::vector<Channel> channels = probe_channels(history, fit_.scene.string());
    return {std::move(history.probe_times), std::move(channels)};
}

Outcome Problem::judge(const Numbers& values, const Recording& recording) const {
    return goals_->judge(values, misfit_ ? misfit_->of(recording) : 0, recording);
}

}  // namespace springtide::fitting
