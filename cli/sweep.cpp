// springtide run --sweep: simulate many variants of a scene at once, each into a file of its own.
#include "cli/sweep.hpp"

#include <fmt/ranges.h>

#include <set>

#include "cli/interruption.hpp"
#include "cli/progress.hpp"
#include "cli/resume.hpp"
#include "cli/sweep_table.hpp"
#include "engine/image/render/replay.hpp"
#include "engine/io/checkpoint.hpp"
#include "engine/io/render_table.hpp"
#include "engine/io/scene_file.hpp"
#include "engine/model/errors.hpp"
#include "solvers/pictures/live.hpp"
#include "solvers/variants/ensemble.hpp"

namespace springtide::cli {
namespace {

namespace fs = std::filesystem;

// Shows the variants as one run, whose time is the mean of theirs.
class SweepProgress {
  public:
    SweepProgress(RunLimits limits, std::size_t count)
        : until_(limits.until), each_(count), progress_({limits.until}, {}) {}

    void note(std::size_t variant, double share, std::uint64_t steps, std::size_t frames) {
        const std::lock_guard lock(mutex_);
        const Done before = std::exchange(each_[variant], {share, steps, frames});
        all_.time += (share - before.share) * until_ / double(each_.size());
        all_.steps += steps - before.steps;
        frames_ += frames - before.frames;
        if (all_.time > 0 && all_.time < until_ * (1 - 1e-9)) progress_.show(all_, frames_);
    }

    // Variants mostly have the same warnings, or the same but for a number.
    void warn(std::size_t variant, const std::vector<std::string>& warnings) {
        const std::lock_guard lock(mutex_);
        for (const std::string& warning : warnings) {
            std::string words = warning;
            std::erase_if(words, [](unsigned char letter) { return std::isalpha(letter) == 0; });
            if (warned_.insert(words).second)
                say(fmt::format("warning: in variant {}: {}", variant, warning));
        }
    }

  private:
    struct Done {
        double share = 0;
        std::uint64_t steps = 0;
        std::size_t frames = 0;
    };

    double until_;
    std::mutex mutex_;
    std::vector<Done> each_;
    Status all_;
    std::size_t frames_ = 0;
    Progress progress_;
    std::set<std::string> warned_;
};

class Sweeper {
  public:
    Sweeper(const Options& options, const RunOptions& own, const std::vector<std::string>& axes)
        : options_(options),
          own_(own),
          sweep_(axes),
          base_(read_scene(options.input, overrides_of(0))),
          table_(sweep_, options),
          claimed_(sweep_.size()) {
        // Bad input is refused before anything runs.
        for (std::size_t k = 1; k < sweep_.size(); ++k) static_cast<void>(scene_of(k));
        table_.check_outputs(options, own.resume);
        if (parse_render_settings(base_.text, options.input, overrides_of(0)))
            say("warning: a sweep draws no pictures. `springtide render` draws any of its runs.");
    }

    Report run() {
        const Engine engine = engine_for(options_, own_, first_checkpoint());
        Report report;
        announce(engine, report);
        hbool_t threadsafe = false;
        hdf5::check(H5is_library_threadsafe(&threadsafe));
        Ensemble ensemble(engine, threadsafe ? Ensemble::largest_batch : 1);
        say(fmt::format("{} variants run {}.", with_commas(sweep_.size()), ensemble.manner()));

        stop_on_signals();
        progress_.emplace(limits_of(base_), sweep_.size());
        const std::vector<std::exception_ptr> failures = ensemble.run(
            {sweep_.size(), [&](std::size_t k) { return claim_and_build(k); },
             [&](std::size_t k, const Model& model, Solver& solver) {
                 record(k, model, solver, engine, std::string(name_of(ensemble.strategy())));
             }});
        progress_.reset();
        claimed_.clear();
        report.json["accumulate"] = std::string(name_of(ensemble.strategy()));
        table_.finish(failures, stopwatch_.seconds(), report);
        return report;
    }

  private:
    struct Claimed {
        SceneSource source;
        std::unique_ptr<RunClaim> claim;
        std::optional<SavedState> checkpoint;
    };

    [[nodiscard]] std::vector<std::string> overrides_of(std::size_t variant) const {
        std::vector<std::string> overrides = options_.overrides;
        std::ranges::move(sweep_.overrides_of(variant), std::back_inserter(overrides));
        return overrides;
    }

    [[nodiscard]] Scene scene_of(std::size_t variant) const {
        return parse_scene(base_.text, options_.input, overrides_of(variant));
    }

    [[nodiscard]] RunLimits limits_of(const Scene& scene) const {
        return {options_.until.value_or(scene.simulation.duration), options_.steps};
    }

    [[nodiscard]] bool may_go_on() const {
        return !interrupted && stopwatch_.seconds() < own_.wall_time.value_or(never);
    }

    // It has the precision and the strategy that the sweep began with.
    [[nodiscard]] std::optional<SavedState> first_checkpoint() const {
        for (std::size_t k = 0; own_.resume && k < sweep_.size(); ++k) {
            const fs::path path = fs::path(table_.path_of(k)).concat(".checkpoint");
            if (fs::exists(path)) return read_checkpoint(path);
        }
        return std::nullopt;
    }

    Model claim_and_build(std::size_t variant) {
        claimed_[variant] = {};
        if (!may_go_on()) throw Abandoned();
        Scene scene = scene_of(variant);
        Claimed claimed{
            source_of(scene, options_), std::make_unique<RunClaim>(table_.path_of(variant)), {}};
        if (own_.resume)
            claimed.checkpoint = find_checkpoint(*claimed.claim, scene, claimed.source, options_);
        scene.simulation.until = options_.until.value_or(0);
        if (claimed.checkpoint && !scene.fluids.empty())
            scene.sph.sound_speed = claimed.checkpoint->get_one<double>("fluid/sound_speed");
        Model model = build_model(std::move(scene));
        progress_->warn(variant, model.warnings);
        claimed_[variant] = std::move(claimed);
        return model;
    }

    void record(std::size_t variant, const Model& model, Solver& solver, const Engine& engine,
                const std::string& accumulate) {
        Claimed claimed = std::move(claimed_[variant]);
        std::optional<SavedState>& checkpoint = claimed.checkpoint;
        if (checkpoint) dynamic_cast<Resumable&>(solver).restore(*checkpoint);
        const Provenance provenance{options_.command_line,
                                    engine.backend_name(),
                                    engine.device_name(),
                                    accumulate,
                                    engine.precision() == Precision::double_,
                                    checkpoint ? checkpoint->text("history") : ""};
        RunFile file = checkpoint ? RunFile(std::move(claimed.claim), model, provenance,
                                            *checkpoint, solver.status())
                                  : RunFile(std::move(claimed.claim), model, provenance);
        if (!checkpoint)
            file.add([&](hid_t root) { write_scenery(root, scenery_with_grid(model)); });
        Checkpoints checkpoints{
            own_.checkpoint_interval,
            [&](SavedState& state) { note_run(state, claimed.source, model, engine, provenance); },
            std::move(checkpoint)};
        if (!own_.checkpoints) checkpoints.interval.reset();

        const RunLimits limits = limits_of(model.scene);
        const auto carry_on = [&](const Status& now) {
            const double share =
                std::fmax(now.time / limits.until, double(now.steps) / double(limits.steps));
            progress_->note(variant, std::fmin(share, 1), now.steps, file.frames());
            return may_go_on();
        };
        const RunResult result =
            record_run(model, solver, file, limits, carry_on, {}, std::move(checkpoints));
        table_.note(variant, result, model, solver.status());
    }

    Stopwatch stopwatch_;
    const Options& options_;
    const RunOptions& own_;
    SweepPlan sweep_;
    Scene base_;
    SweepTable table_;
    std::vector<Claimed> claimed_;  // from when a variant is built until it starts
    std::optional<SweepProgress> progress_;
};

}  // namespace

Report run_sweep(const Options& options, const RunOptions& own,
                 const std::vector<std::string>& axes) {
    for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
    try {
        return Sweeper(options, own, axes).run();
    } catch (const StateError& error) {
        throw InputError("--resume", fmt::format("in the first checkpoint, {}.", error.what()));
    }
}

}  // namespace springtide::cli
