// Writes a run file from a simulation that the caller holds.
#include <fmt/format.h>

#include <cmath>

#include "api/objects/device_lock.hpp"
#include "api/objects/started.hpp"
#include "engine/base/errors.hpp"
#include "engine/image/scenery/scenery_file.hpp"
#include "engine/io/run/recorder.hpp"
#include "engine/io/scene/scene_changes.hpp"
#include "engine/step/probes/probes.hpp"
#include "studies/pictures/live.hpp"

namespace springtide::api {
namespace {

// Has the recorder begin at the present time, with a frame, and then keep to the scene's intervals.
SavedState schedules_from_now(SimulationParts& parts) {
    const SceneDefinition& scene = parts.model->scene;
    SavedState state;
    const auto begin = [&](const std::string& name, double interval) {
        const double done = std::floor(parts.solver->status().time / interval * (1 + 1e-13));
        state.put("schedule/" + name, std::vector{interval, done, -1.0});
    };
    begin("frames", scene.output.interval);
    begin("pictures", scene.output.interval);
    begin("probes", scene.probes.empty() ? scene.output.interval : scene.output.probe_interval);
    const std::vector<double> readings = parts.read_probes();
    auto next = readings.begin();
    for (const ProbeDefinition& probe : scene.probes) {
        state.put("probes/" + probe.name, std::vector(next, next + components_of(probe.kind)));
        next += components_of(probe.kind);
    }
    return state;
}

}  // namespace

void Simulation::record(const std::filesystem::path& path, double until, bool overwrite,
                        const CarryOn& carry_on) {
    DeviceLock lock(parts_->device.parts());
    parts_->check_time(until);
    parts_->settle(lock);
    if (std::error_code ignored; std::filesystem::equivalent(path, parts_->name, ignored))
        throw InputError(path.string(), "the output would replace the scene.");
    const Model& model = *parts_->model;
    for (const NamedFile& input :
         named_files({model.scene.text, lines_of_overrides(model.scene), ""},
                     std::filesystem::path(parts_->name).parent_path())) {
        if (std::error_code ignored; std::filesystem::equivalent(path, input.path, ignored))
            throw InputError(path.string(),
                             fmt::format("the output would replace the file of {}.", input.key));
    }
    if (std::error_code ignored; !overwrite && std::filesystem::exists(path, ignored))
        throw InputError(path.string(), "it already exists. Overwrite it, or name another file.");
    const Engine engine = parts_->device.parts().engine.suited_to(model);
    RunFile file(
        path, overwrite, model,
        {fmt::format("Simulation::record of {}", parts_->name), engine.backend_name(),
         engine.device_name(), parts_->accumulate, engine.precision() == Precision::double_});
    file.add([&](hid_t root) { write_scenery(root, scenery_with_grid(model)); });

    parts_->lent = false;
    parts_->aim = 0;
    // The file is closed in good order before the caller's own exception goes on.
    std::exception_ptr thrown;
    const auto ask = [&](const SolverStatus& /*now*/) {
        try {
            return !carry_on || lock.aside([&, now = parts_->status()] { return carry_on(now); });
        } catch (...) {
            thrown = std::current_exception();
            return false;
        }
    };
    const RunResult result = record_run(model, *parts_->solver, file, {until}, ask, {},
                                        {{}, {}, schedules_from_now(*parts_)});
    if (thrown) std::rethrow_exception(thrown);
    if (result.outcome == "failed") throw RunError(result.failure);
}

}  // namespace springtide::api
