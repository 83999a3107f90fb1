#include "api/commands/run/recording.hpp"

#include "api/commands/run/resume.hpp"
#include "api/objects/earlier_run.hpp"
#include "engine/base/errors.hpp"
#include "engine/image/scenery/scenery_file.hpp"
#include "engine/model/setup/build_model.hpp"

namespace springtide::commands {

Recording::Recording(std::unique_ptr<RunClaim> claim, const SceneDefinition& scene,
                     const Options& options, const RecordingOptions& own)
    : options_(options), own_(own), source_(source_of(scene, options)), claim_(std::move(claim)) {
    if (own.resume) checkpoint_ = find_checkpoint(*claim_, scene, source_, options, own);
}

Model Recording::build(SceneDefinition scene) const {
    scene.simulation.until = options_.until.value_or(0);
    // Its default can depend on the duration, and another would give the same densities other
    // pressures.
    if (checkpoint_ && !scene.fluids.empty())
        scene.sph.first_sound_speed = checkpoint_->get_one<double>("fluid/sound_speed");
    for (WallDefinition& wall : scene.walls) {
        if (!wall.motion || !wall.motion->wave || !keeps_first_order_waves()) continue;
        Motion motion = *wall.motion;
        motion.wave->order = 1;
        wall.motion = std::make_shared<Motion>(std::move(motion));
    }
    choose_start(scene);
    return build_model(std::move(scene), *options_.ranks);
}

// A checkpoint of version 0.1.0, which lacks the fluid's air, was made with a paddle of the first
// order. Its run keeps that stroke to the end, since any other would make the paddle jump.
bool Recording::keeps_first_order_waves() const {
    return checkpoint_ && (checkpoint_->texts.contains("first_order_waves") ||
                           (checkpoint_->has("fluid/id") && !checkpoint_->has("fluid/air")));
}

// A run holds its own start in its first frame, so it resumes without the run that it came from.
void Recording::choose_start(SceneDefinition& scene) const {
    const bool came_from_a_run = checkpoint_ && checkpoint_->texts.contains("started_from");
    if (checkpoint_ && !came_from_a_run && !own_.from.empty())
        throw InputError(claim_->name(),
                         "it did not start from another run, so it cannot be resumed with --from.");
    if (!came_from_a_run) {
        if (!own_.from.empty()) start_from_run(scene, own_.from, *options_.ranks);
        return;
    }
    try {
        start_as_run_did(scene, claim_->run(), *options_.ranks);
    } catch (const InputError&) {
        // After a failure of power, the run may not open until its checkpoint has mended it.
        if (own_.from.empty()) throw;
        start_from_run(scene, own_.from, *options_.ranks);
    }
    scene.started_from = checkpoint_->text("started_from");
}

void Recording::restore(Solver& solver) const {
    if (checkpoint_) dynamic_cast<Resumable&>(solver).restore(*checkpoint_);
}

std::unique_ptr<RunFile> Recording::open(const Model& model, const SolverStatus& status,
                                         const Engine& engine, const std::string& accumulate,
                                         const Scenery& scenery) {
    provenance_ = {options_.command_line,
                   engine.backend_name(),
                   engine.device_name(),
                   accumulate,
                   engine.precision() == Precision::double_,
                   checkpoint_ ? checkpoint_->text("history") : "",
                   own_.checkpoints && !checkpoint_};
    if (checkpoint_) {
        return std::make_unique<RunFile>(std::move(claim_), model, provenance_, *checkpoint_,
                                         status);
    }
    auto file = std::make_unique<RunFile>(std::move(claim_), model, provenance_);
    file->add([&](hid_t root) { write_scenery(root, scenery); });
    return file;
}

Checkpoints Recording::checkpoints(const Model& model, const Engine& engine,
                                   std::function<void(SavedState&)> also) {
    const auto note = [this, &model, &engine, also = std::move(also),
                       first_order = keeps_first_order_waves()](SavedState& state) {
        if (first_order) state.texts["first_order_waves"] = "true";
        note_run(state, source_, model, engine, provenance_);
        if (also) also(state);
    };
    return {own_.checkpoints ? std::optional(own_.checkpoint_interval) : std::nullopt, note,
            std::exchange(checkpoint_, std::nullopt)};
}

}  // namespace springtide::commands
