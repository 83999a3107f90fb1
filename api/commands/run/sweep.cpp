// springtide run --sweep: simulate many variants of a scene at once, each into a file of its own.
#include "api/commands/run/sweep.hpp"

#include <fmt/ranges.h>

#include <map>
#include <mutex>

#include "api/commands/common/progress.hpp"
#include "api/commands/common/sharing.hpp"
#include "api/commands/run/recording.hpp"
#include "api/commands/run/resume.hpp"
#include "api/commands/run/sweep_table.hpp"
#include "engine/base/errors.hpp"
#include "engine/io/run/checkpoint.hpp"
#include "engine/io/scene/render_section.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "studies/pictures/live.hpp"
#include "studies/sweep/ensemble.hpp"

namespace springtide::commands {
namespace {

namespace fs = std::filesystem;

// Shows a rank's variants as one run, whose time is the mean of theirs.
class SweepProgress {
  public:
    SweepProgress(RunLimits limits, const std::vector<std::size_t>& variants,
                  const Console& console)
        : console_(console), until_(limits.until), progress_({limits.until}, {}, console) {
        for (const std::size_t variant : variants) each_[variant] = {};
    }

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
            tell_once(words, fmt::format("warning: in variant {}: {}", variant, warning));
        }
    }

    // Only rank 0 is heard, so it tells what the others had to.
    void collect_warnings(const Ranks& ranks) {
        for (const Json& others : gather_json(ranks, warned_)) {
            for (const auto& entry : others.items()) tell_once(entry.key(), entry.value());
        }
    }

  private:
    void tell_once(const std::string& words, const std::string& message) {
        if (warned_.emplace(words, message).second) console_.say(message);
    }

    struct Done {
        double share = 0;
        std::uint64_t steps = 0;
        std::size_t frames = 0;
    };

    const Console& console_;
    double until_;
    std::mutex mutex_;
    std::map<std::size_t, Done> each_;
    SolverStatus all_;
    std::size_t frames_ = 0;
    Progress progress_;
    std::map<std::string, std::string> warned_;  // by their letters
};

class Sweeper {
  public:
    Sweeper(const Options& options, const RecordingOptions& own,
            const std::vector<std::string>& axes)
        : ranks_(*options.ranks),
          options_(on_its_own(options)),
          own_(own),
          sweep_(axes),
          base_(read_scene(options.input, overrides_of(0))),
          table_(sweep_, options),
          claimed_(sweep_.size()) {
        require_the_same(ranks_, "scene, sweep and output",
                         fmt::format("{}\n{}\n{}\n{}", base_.text, options.overrides, axes,
                                     table_.path_of(0).string()));
        // Bad input is refused before anything runs.
        for (std::size_t k = 0; k < sweep_.size(); ++k) {
            const SceneDefinition scene = k == 0 ? base_ : scene_of(k);
            if (const auto run = own.resume ? earlier_run(table_.path_of(k), scene) : std::nullopt)
                table_.note_earlier(k, *run, limits_of(scene));
        }
        table_.check_outputs(options, own.resume);
        if (parse_render_settings(base_.text, options.input, overrides_of(0)))
            options_.console.say(
                "warning: a sweep draws no pictures. `springtide render` draws any of its runs.");
    }

    Report run() {
        const Engine engine = engine_for(options_, first_checkpoint());
        Report report;
        announce(options_.console, engine, report);
        Ensemble ensemble(engine, hdf5::is_thread_safe() ? Ensemble::largest_batch : 1);
        options_.console.say(fmt::format(
            "{} variants run {}{}.", with_commas(sweep_.size()), ensemble.manner(),
            ranks_.several() ? fmt::format(" on each of {} ranks", ranks_.count()) : ""));

        options_.console.allow_stop();
        // No rank may write before all have looked at what is there.
        ranks_.wait_for_all();
        const std::vector<std::size_t> own = ranks_.dealt(sweep_.size());
        progress_.emplace(limits_of(base_), own, options_.console);
        const std::vector<std::exception_ptr> failures =
            ensemble.run({own.size(), [&](std::size_t k) { return claim_and_build(own[k]); },
                          [&](std::size_t k, const Model& model, Solver& solver) {
                              record(own[k], model, solver, engine.suited_to(model),
                                     std::string(name_of(ensemble.strategy())));
                          }});
        for (std::size_t k = 0; k < own.size(); ++k) table_.note_failure(own[k], failures[k]);
        table_.collect_rows(ranks_);
        progress_->collect_warnings(ranks_);
        progress_.reset();
        claimed_.clear();
        report.json["accumulate"] = std::string(name_of(ensemble.strategy()));
        const double seconds = stopwatch_.seconds();
        if (ranks_.leads()) table_.finish(seconds, setup_.value_or(seconds), report);
        return report;
    }

  private:
    [[nodiscard]] std::vector<std::string> overrides_of(std::size_t variant) const {
        std::vector<std::string> overrides = options_.overrides;
        std::ranges::move(sweep_.overrides_of(variant), std::back_inserter(overrides));
        return overrides;
    }

    [[nodiscard]] SceneDefinition scene_of(std::size_t variant) const {
        return parse_scene(base_.text, options_.input, overrides_of(variant));
    }

    [[nodiscard]] RunLimits limits_of(const SceneDefinition& scene) const {
        return {options_.until.value_or(scene.simulation.duration), options_.steps};
    }

    [[nodiscard]] bool may_go_on() const {
        return !options_.console.stop_requested() &&
               stopwatch_.seconds() < own_.wall_time.value_or(never);
    }

    [[nodiscard]] fs::path checkpoint_of(std::size_t variant) const {
        return table_.path_of(variant).concat(".checkpoint");
    }

    // It has the precision and the strategy that the sweep began with.
    [[nodiscard]] std::optional<SavedState> first_checkpoint() const {
        for (std::size_t k = 0; own_.resume && k < sweep_.size(); ++k) {
            if (fs::exists(checkpoint_of(k))) return read_checkpoint(checkpoint_of(k));
        }
        return std::nullopt;
    }

    Model claim_and_build(std::size_t variant) {
        claimed_[variant].reset();
        if (!may_go_on() || (table_.has_finished(variant) && !fs::exists(checkpoint_of(variant))))
            throw Abandoned();
        SceneDefinition scene = scene_of(variant);
        auto recording = std::make_unique<Recording>(
            std::make_unique<RunClaim>(table_.path_of(variant), options_.overwrite), scene,
            options_, own_);
        Model model = recording->build(std::move(scene));
        progress_->warn(variant, model.warnings);
        claimed_[variant] = std::move(recording);
        return model;
    }

    void record(std::size_t variant, const Model& model, Solver& solver, const Engine& engine,
                const std::string& accumulate) {
        std::call_once(first_started_, [&] { setup_ = stopwatch_.seconds(); });
        const std::unique_ptr<Recording> recording = std::move(claimed_[variant]);
        recording->restore(solver);
        const std::unique_ptr<RunFile> file =
            recording->open(model, solver.status(), engine, accumulate, scenery_with_grid(model));

        const RunLimits limits = limits_of(model.scene);
        const auto carry_on = [&](const SolverStatus& now) {
            const double share =
                std::fmax(now.time / limits.until, double(now.steps) / double(limits.steps));
            progress_->note(variant, std::fmin(share, 1), now.steps, file->frames());
            return may_go_on();
        };
        const RunResult result = record_run(model, solver, *file, limits, carry_on, {},
                                            recording->checkpoints(model, engine));
        table_.note(variant, result, model, solver.status());
    }

    Stopwatch stopwatch_;
    std::once_flag first_started_;
    std::optional<double> setup_;  // s
    const Ranks& ranks_;
    const Options options_;
    const RecordingOptions& own_;
    SweepPlan sweep_;
    SceneDefinition base_;
    SweepTable table_;
    std::vector<std::unique_ptr<Recording>>
        claimed_;  // from when a variant is built until it starts
    std::optional<SweepProgress> progress_;
};

}  // namespace

Report run_sweep(const Options& options, const RecordingOptions& own,
                 const std::vector<std::string>& axes) {
    try {
        return Sweeper(options, own, axes).run();
    } catch (const StateError& error) {
        throw InputError("--resume", fmt::format("in the first checkpoint, {}.", error.what()));
    }
}

}  // namespace springtide::commands
