#include "viewer/play/live_source.hpp"

#include <fmt/format.h>

#include "api/inside.hpp"
#include "engine/model/errors.hpp"
#include "engine/model/fault.hpp"
#include "solvers/pictures/live.hpp"
#include "solvers/pictures/settings.hpp"
#include "viewer/play/carry_on.hpp"
#include "viewer/play/dials.hpp"
#include "viewer/play/scene_text.hpp"

namespace springtide::viewer {

constexpr double slice_ms = 3;  // of steps, between two chances to show the state

LiveSource::LiveSource(Stage& on, std::string path, std::vector<std::string> overrides)
    : Source(on), path_(std::move(path)), overrides_(std::move(overrides)) {
    now.kind = Kind::scene;
    load(stage.engines.first());
}

void LiveSource::load(const Engine& engine) {
    const auto model = std::make_shared<const Model>(
        build_model(definition_of(api::Scene::load(path_, overrides_))));
    Scenery scenery = scenery_with_grid(*model);
    const auto settings = std::make_shared<const RenderSettings>(
        settings_of(model->scene.text, path_, overrides_, scenery));
    const double size = std::max(scenery.bounds.sizes().maxCoeff(), scenery.spacing);
    running_ = std::make_unique<Running>(model, engine, size);
    size_ = size;
    scenery_ = std::move(scenery);
    now.settings = settings;
}

void LiveSource::begin() {
    present(std::exchange(scenery_, {}));
    for (const std::string& warning : running_->model().warnings) stage.tell(warning, false);
    now.backends = stage.engines.names();
    trials_.reset();
    now.trials.clear();
    describe();
    start_plots();
    show();
}

void LiveSource::describe() {
    const Engine& engine = running_->engine();
    now.backend = engine.backend_name();
    now.accumulate = name_of(engine.options().accumulate.value_or(Accumulate::gather));
    now.strategies.clear();
    for (const Accumulate one : strategies_of(engine.device()->info(), engine.precision()))
        now.strategies.emplace_back(name_of(one));
    now.dials = dials_of(running_->model().scene);
    now.step_ms = 0;
    unseen = true;
}

void LiveSource::start_plots() {
    sampler_ = std::make_unique<Sampler>(*running_);
    owed_ = now.time = 0;
}

void LiveSource::reset() {
    stage.busy("Starting again");
    running_ = std::make_unique<Running>(running_->shared_model(), running_->engine(), size_);
    describe();
    start_plots();
}

void LiveSource::carry_on(std::shared_ptr<const Model> model, const Engine& engine) {
    const Model& old = running_->model();
    Checkpoint from = running_->capture();
    const bool solids_whole =
        old.structure->rigid_bodies.empty() ||
        from.state.size() - old.fluid_count(from.state) == old.structure->size();
    const char* obstacle = nullptr;
    if (!old.inlets.empty()) obstacle = "it has an inlet";
    if (running_->status().fault) obstacle = "it had diverged";
    if (from.state.size() == 0 || !solids_whole) obstacle = "part of it had left the domain";
    if (from.steps > 0 && obstacle == nullptr && model == running_->shared_model()) {
        running_ = std::make_unique<Running>(*running_, engine, size_);
    } else if (from.steps > 0 && obstacle == nullptr) {
        // The fluid keeps its pressure under another speed of sound.
        for (std::size_t row = old.fluid_count(from.state); row-- > 0;) {
            const double pressure = old.pressure_of(from.state, row);
            from.state.density[row] = model->scene.fluids[from.state.object[row]].density *
                                      (1 + model->numerics.compression_at(pressure));
        }
        from.state.sound_speed_gain = 1;
        running_ = std::make_unique<Running>(std::move(model), engine, size_, std::move(from));
    } else {
        running_ = std::make_unique<Running>(std::move(model), engine, size_);
        start_plots();
        if (from.steps > 0)
            stage.tell(fmt::format("The scene starts again, since {}.", obstacle), false);
    }
    describe();
}

void LiveSource::turn(const Dial& dial) {
    const Stopwatch watch;
    if (now.turn_ms > 100) stage.busy("Changing the scene");
    const Model& old = running_->model();
    Scene scene =
        definition_of(api::Scene::parse(old.scene.text, path_, overrides_with(old.scene, dial)));
    const auto model = std::make_shared<const Model>(
        changed_model(std::move(scene), old, running_->status().sound_speed_gain));
    if (!model->warnings.empty() && model->warnings != old.warnings)
        stage.tell(model->warnings.back(), false);
    carry_on(model, running_->engine());
    trials_.reset();
    now.trials.clear();
    now.turn_ms = 1e3 * watch.seconds();
}

void LiveSource::save(const std::string& path) {
    save_scene(running_->model().scene, path);
    stage.tell(fmt::format("The scene is in {}", path), false);
}

void LiveSource::choose(const std::string& backend, const std::string& strategy) {
    stage.busy(fmt::format("Measuring {} {}", backend, strategy));
    const auto named = [&](Accumulate one) { return name_of(one) == strategy; };
    const Engine engine = stage.engines.named(backend).with(
        *std::find_if(every_strategy.begin(), every_strategy.end(), named));
    if (!trials_) trials_ = std::make_unique<Trials>(*running_);
    trials_->measure(running_->engine(), now);
    trials_->measure(engine, now);
    carry_on(running_->shared_model(), engine);
}

void LiveSource::measure_again() {
    stage.busy("Measuring");
    trials_ = std::make_unique<Trials>(*running_);
    now.trials.clear();
    const Engine& engine = running_->engine();
    for (const Accumulate one : strategies_of(engine.device()->info(), engine.precision())) {
        if (repeatable(one) || !engine.options().deterministic)
            trials_->measure(engine.with(one), now);
    }
}

void LiveSource::grab(std::uint64_t opened, const Pick& pick) {
    if (opened != now.opened || now.scenery->parts[pick.part].kind >= PartKind::wall) return;
    if (running_->hand() == nullptr)
        return stage.tell("Nothing can be dragged in a scene that needs double precision.", false);
    const Particles state = running_->capture().state;
    // What was picked has moved on since it was drawn.
    Vector point = pick.surface;
    for (std::size_t row = 0; pick.particle && row < state.size(); ++row) {
        if (state.id[row] == pick.particle->id)
            point += state.position[row] - pick.particle->position;
    }
    if (state.size() > 0) running_->hand()->grab(pick.part, point, state);
    unseen = true;
}

void LiveSource::aim(const Vector& target) {
    if (Hand* const hand = running_->hand()) hand->aim(target);
}

void LiveSource::release() {
    if (Hand* const hand = running_->hand()) hand->release();
    now.held.reset();
}

void LiveSource::step(int direction) {
    if (direction > 0) advance(1.0 / 60, 1);
}

bool LiveSource::tick(double seconds_since_last) {
    if (watch_.changed()) {
        try {
            stage.busy("Reloading");
            load(Engine(running_->engine()));
            stage.tell("The scene was reloaded.", false);
            begin();
        } catch (const InputError& error) {
            stage.tell(error.what(), true);
        }
    }
    // A pause shows the very last state, and its samples.
    const bool playing = stage.controls.playing;
    unseen |= std::exchange(was_playing_, playing) && !playing;
    const bool worked = playing && play(seconds_since_last);
    const bool due = !stage.painter.recording() || !playing || until_next_film() == 0;
    if (unseen && due && stage.painter.hungry()) show();
    return worked;
}

double LiveSource::until_next_film() const {
    const double interval = stage.controls.speed / film_rate;
    const double left = now.time + interval - running_->time();
    return left > 1e-4 * interval ? left : 0;
}

bool LiveSource::play(double seconds) {
    const Model& model = running_->model();
    const double speed = stage.controls.speed;
    const double step = model.longest_step();
    // Aiming far ahead leaves the steps their natural length, unless that would make motion jerky.
    double span = step > speed / 60 ? speed / 60 : 1e3 * step;
    if (is_scheduled(model)) {
        const double left = model.scene.simulation.horizon() - running_->time();
        if (left < 1e-3 * step) {
            stage.controls.playing = false;
            stage.tell("The scene has reached its duration. Press R to start again.", false);
            return false;
        }
        span = std::min(span, left);
    }
    owed_ = std::min(owed_ + speed * seconds, 0.1 * speed);
    if (stage.painter.recording()) {
        owed_ = until_next_film();
        span = std::min(span, owed_);
    }
    if (owed_ <= 0) return false;
    const double taken = running_->status().time_step > 0 ? running_->status().time_step : step;
    double steps = std::min(std::ceil(owed_ / taken), now.step_ms > 0 ? slice_ms / now.step_ms : 1);
    if (!model.scene.probes.empty())
        steps = std::min(steps, std::ceil(sampler_->interval() / taken));
    advance(span, std::uint64_t(std::clamp(steps, 1.0, 32.0)));
    return true;
}

void LiveSource::advance(double span, std::uint64_t steps) {
    const Status before = running_->status();
    const Stopwatch watch;
    running_->advance(span, steps);
    const Status after = running_->status();
    owed_ -= after.time - before.time;
    unseen = true;
    if (after.fault) {
        stage.controls.playing = false;
        throw RunError(explain_fault(running_->model(), after, running_->capture().state));
    }
    const double each =
        1e3 * watch.seconds() / double(std::max<std::uint64_t>(after.steps - before.steps, 1));
    now.step_ms = now.step_ms > 0 ? std::lerp(now.step_ms, each, 0.1) : each;
    sampler_->sample(*running_, stage.controls.plotting);
}

void LiveSource::show() {
    running_->show(stage.painter);
    unseen = false;
    const Status status = running_->status();
    now.time = status.time;
    now.steps = status.steps;
    now.particles = status.particles;
    now.held.reset();
    if (const Hand* const hand = running_->hand(); hand != nullptr && hand->holding())
        now.held = hand->place();
    // Finding one particle takes a copy of them all, which gets a tenth of the time.
    if (followed && (!stage.controls.playing || since_followed_.seconds() > 10 * follow_cost_)) {
        const Stopwatch watch;
        find_followed(moment_of(running_->model(), status.time, running_->capture().state));
        follow_cost_ = watch.seconds();
        since_followed_ = {};
    }
    if (stage.controls.playing && status.steps > 0 && since_plotted_.seconds() < 0.1) return;
    sampler_->publish(now);
    since_plotted_ = {};
}

}  // namespace springtide::viewer
