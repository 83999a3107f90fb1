#include "engine/io/run/recorder.hpp"

#include <algorithm>

#include "engine/base/background.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/io/run/schedule.hpp"
#include "engine/model/diagnostics/crossings.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/step/probes/probes.hpp"

namespace springtide {
namespace {

// That wait in memory for the next frame.
constexpr std::size_t most_samples = 4096;
// Seconds for which the file may hold small frames back from readers.
constexpr double longest_delay = 2;

std::string message_of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "Out of memory.";
    const auto* const of_system = dynamic_cast<const std::system_error*>(&error);
    if (of_system != nullptr && of_system->code() == std::errc::resource_unavailable_try_again)
        return "Out of memory, or of threads.";
    return error.what();
}

class Recorder {
  public:
    Recorder(const Model& model, Solver& solver, RunFile& file,
             std::optional<PeriodicCallback> callback, Checkpoints checkpoints)
        : model_(model),
          solver_(solver),
          file_(file),
          probes_(model, solver),
          frame_times_(model.scene.output.interval),
          probe_times_(model.scene.probes.empty() ? model.scene.output.interval
                                                  : model.scene.output.probe_interval),
          callback_(std::move(callback)),
          callback_times_(callback_ ? callback_->interval : model.scene.output.interval),
          checkpoints_(std::move(checkpoints)) {
        if (const auto resumed = std::exchange(checkpoints_.resumed, std::nullopt))
            restore(*resumed);
    }

    RunResult run(RunLimits limits, const std::function<bool(const SolverStatus&)>& carry_on) {
        attempt([&] { step_to_end(limits, carry_on); });
        const Stopwatch waiting;
        // After a frame that was not written, later samples would leave a gap.
        if (!attempt([&] { writer_.finish(); })) samples_ = {};
        attempt([&] { file_.close(result_.outcome, solver_.status(), samples_); });
        result_.output_seconds += waiting.seconds();
        result_.frames = file_.frames();
        result_.last_frame_time = file_.last_frame_time();
        return result_;
    }

  private:
    // The first failure is the one that is told.
    template <class Work>
    bool attempt(Work work) {
        std::string failure;
        try {
            work();
            return true;
        } catch (const std::bad_alloc& error) {
            failure = message_of(error);
        } catch (const std::runtime_error& error) {
            failure = message_of(error);
        }
        if (result_.failure.empty()) result_.failure = std::move(failure);
        result_.outcome = "failed";
        return false;
    }

    void step_to_end(RunLimits limits, const std::function<bool(const SolverStatus&)>& carry_on) {
        const SolverStatus& status = solver_.status();
        while (true) {
            if (status.fault) throw RunError(explain_fault(model_, status, solver_.capture()()));
            const bool finished = status.time >= limits.until || status.steps >= limits.steps;
            const auto [stopping, due] = agreed(!carry_on(status), is_checkpoint_due());
            const bool ending = stopping || finished;
            if (probe_times_.take(status.time)) take_sample();
            if (frame_times_.take(status.time)) write_frame();
            if (callback_times_.take(status.time)) run_callback(callback_times_.done() - 1);
            if (checkpoints_.interval && (ending || due)) write_checkpoint(finished);
            if (ending) return end(finished ? "finished" : "interrupted");
            keep_file_up();
            const double next =
                std::min({frame_times_.next(), probe_times_.next(), callback_times_.next()});
            solver_.advance(next < limits.until * (1 - 1e-12) ? next : limits.until,
                            limits.steps - status.steps);
        }
    }

    [[nodiscard]] bool is_checkpoint_due() const {
        return checkpoints_.interval && since_checkpoint_.seconds() >= *checkpoints_.interval;
    }

    // Each rank has its own clock and its own signals. What any of them wants, all do.
    [[nodiscard]] std::array<bool, 2> agreed(bool stopping, bool due) const {
        for (const auto& other : model_.ranks->gather(std::array{stopping, due})) {
            stopping |= other[0];
            due |= other[1];
        }
        return {stopping, due};
    }

    // What is off the schedule comes after the checkpoint, so a run that is resumed drops it.
    void end(const char* outcome) {
        const double time = solver_.status().time;
        if (probe_times_.behind(time)) take_sample();
        if (frame_times_.behind(time)) write_frame();
        if (callback_times_.behind(time)) run_callback(callback_times_.done());
        result_.outcome = outcome;
    }

    // A solver that has just been restored cannot be probed, so a checkpoint has the readings.
    const std::vector<double>& readings() {
        if (read_at_ != solver_.status().steps) readings_ = probes_.read();
        read_at_ = solver_.status().steps;
        return readings_;
    }

    void take_sample() {
        samples_.rows.push_back(readings());
        samples_.times.push_back(solver_.status().time);
    }

    void run_callback(std::size_t number) {
        if (!callback_) return;
        const Stopwatch waiting;
        // What it writes belongs to a run, so the run must be there first.
        if (number == 0) writer_.finish();
        callback_->run(number);
        result_.output_seconds += waiting.seconds();
    }

    // Other ranks' writers may be waiting for this one, and this rank's steps for theirs.
    void write(std::function<void()> job) {
        writer_.add([&ranks = *model_.ranks, job = std::move(job)] {
            try {
                job();
            } catch (const std::exception& error) {
                ranks.give_up(1, message_of(error));
                throw;
            }
        });
    }

    void write_frame() {
        const Stopwatch waiting;
        writer_.wait_for_room();
        // This frame is unpacked while the one before is still being written. But ranks exchange
        // rows as they do that, and only one thread beside this may.
        const auto launch = model_.ranks->several() ? std::launch::deferred : std::launch::async;
        auto unpack_once = [unpack = solver_.capture(model_.scene.output.fields)]() mutable {
            return std::exchange(unpack, nullptr)();
        };
        const auto state = std::async(launch, std::move(unpack_once)).share();
        write([this, status = solver_.status(), state, samples = std::exchange(samples_, {})] {
            file_.append(status, state.get(), samples);
            if (model_.ranks->leads()) refuse_crossings(model_, status.time, state.get());
        });
        result_.output_seconds += waiting.seconds();
    }

    void write_samples() {
        write([this, status = solver_.status(), samples = std::exchange(samples_, {})] {
            file_.append(status, samples);
        });
    }

    void keep_file_up() {
        writer_.check();
        if (samples_.times.size() >= most_samples) write_samples();
        if (since_look_.seconds() < longest_delay) return;
        since_look_ = {};
        if (file_.holds_back()) write([this] { file_.commit(); });
    }

    // Calls visit(its name in a checkpoint, the place and number of its readings) for each probe.
    template <class Visit>
    void for_each_probe(Visit visit) const {
        std::ptrdiff_t first = 0;
        for (const ProbeDefinition& probe : model_.scene.probes) {
            visit("probes/" + probe.name, first, components_of(probe.kind));
            first += components_of(probe.kind);
        }
    }

    void write_checkpoint(bool finished) {
        const Stopwatch waiting;
        if (!samples_.times.empty()) write_samples();
        // Two states in memory at once could be too many.
        if (saving_) writer_.finish();
        // A run that finishes before its first checkpoint is not worth waiting for the disk.
        const bool durable = !finished || result_.checkpoint_time;
        const auto state = std::make_shared<SavedState>();
        dynamic_cast<const Resumable&>(solver_).save(*state);
        frame_times_.save(*state, "frames");
        probe_times_.save(*state, "probes");
        callback_times_.save(*state, "pictures");
        for_each_probe([&](const std::string& name, std::ptrdiff_t first, int count) {
            const auto start = readings().begin() + first;
            state->put(name, std::vector(start, start + count));
        });
        if (checkpoints_.note) checkpoints_.note(*state);
        saving_ = true;
        write([this, state, durable, time = solver_.status().time] {
            file_.checkpoint(std::move(*state), durable);
            result_.checkpoint_time = time;
            saving_ = false;
        });
        since_checkpoint_ = {};
        result_.output_seconds += waiting.seconds();
    }

    void restore(const SavedState& state) {
        frame_times_.restore(state, "frames");
        probe_times_.restore(state, "probes");
        callback_times_.restore(state, "pictures");
        for_each_probe([&](const std::string& name, std::ptrdiff_t /*first*/, int count) {
            const std::vector<double> values = state.get<double>(name, count);
            readings_.insert(readings_.end(), values.begin(), values.end());
        });
        read_at_ = solver_.status().steps;
        result_.checkpoint_time = solver_.status().time;
    }

    const Model& model_;
    Solver& solver_;
    RunFile& file_;
    Probes probes_;
    Schedule frame_times_;
    Schedule probe_times_;
    std::optional<PeriodicCallback> callback_;
    Schedule callback_times_;
    Checkpoints checkpoints_;
    std::vector<double> readings_;
    std::optional<std::uint64_t> read_at_;  // the step of those
    ProbeSamples samples_;                  // Not yet handed to the writer.
    Stopwatch since_checkpoint_;
    Stopwatch since_look_;
    std::atomic<bool> saving_ = false;
    RunResult result_;
    BackgroundJobs writer_;
};

}  // namespace

RunResult record_run(const Model& model, Solver& solver, RunFile& file, RunLimits limits,
                     const std::function<bool(const SolverStatus&)>& carry_on,
                     const std::optional<PeriodicCallback>& callback, Checkpoints checkpoints) {
    return Recorder(model, solver, file, callback, std::move(checkpoints)).run(limits, carry_on);
}

}  // namespace springtide
