#include "engine/io/recorder.hpp"

#include <algorithm>

#include "engine/compute/stopwatch.hpp"
#include "engine/io/background.hpp"
#include "engine/model/diagnostics.hpp"
#include "engine/model/errors.hpp"
#include "engine/step/probes.hpp"

namespace springtide {
namespace {

// Times at whole multiples of an interval. Times that differ by rounding alone count as one.
class Schedule {
  public:
    explicit Schedule(double interval) : interval_(interval) {}

    [[nodiscard]] double next() const { return double(done_) * interval_; }

    // Whether something is due. At the end of a run it is, unless it was just done.
    bool take(double time, bool ending) {
        if (time < next() * (1 - 1e-12) && !(ending && time > last_)) return false;
        ++done_;
        last_ = time;
        return true;
    }

  private:
    double interval_;
    std::uint64_t done_ = 0;
    double last_ = -1;
};

class Recorder {
  public:
    Recorder(const Model& model, Solver& solver, RunFile& file, std::optional<Errand> errand)
        : model_(model),
          solver_(solver),
          file_(file),
          probes_(model, solver),
          frame_times_(model.scene.output.interval),
          probe_times_(model.scene.probes.empty() ? model.scene.output.interval
                                                  : model.scene.output.probe_interval),
          errand_(std::move(errand)),
          errand_times_(errand_ ? errand_->interval : model.scene.output.interval) {}

    RunResult run(RunLimits limits, const std::function<bool(const Status&)>& carry_on) {
        try {
            step_to_end(limits, carry_on);
        } catch (const RunError& error) {
            result_.outcome = "failed";
            result_.failure = error.what();
        }
        const Stopwatch waiting;
        writer_.finish();
        file_.close(result_.outcome, solver_.status(), samples_);
        result_.output_seconds += waiting.seconds();
        return result_;
    }

  private:
    void step_to_end(RunLimits limits, const std::function<bool(const Status&)>& carry_on) {
        const Status& status = solver_.status();
        while (true) {
            if (status.fault) throw RunError(explain_fault(model_, status, solver_.capture()()));
            const bool finished = status.time >= limits.until || status.steps >= limits.steps;
            const bool ending = !carry_on(status) || finished;
            if (probe_times_.take(status.time, ending)) {
                samples_.rows.push_back(probes_.read());
                samples_.times.push_back(status.time);
            }
            if (frame_times_.take(status.time, ending)) write_frame();
            if (errand_times_.take(status.time, ending) && errand_) run_errand(*errand_);
            if (ending) {
                result_.outcome = finished ? "finished" : "interrupted";
                return;
            }
            const double next =
                std::min({frame_times_.next(), probe_times_.next(), errand_times_.next()});
            solver_.advance(next < limits.until * (1 - 1e-12) ? next : limits.until,
                            limits.steps - status.steps);
        }
    }

    void run_errand(const Errand& errand) {
        const Stopwatch waiting;
        errand.run();
        result_.output_seconds += waiting.seconds();
    }

    void write_frame() {
        const Stopwatch waiting;
        writer_.wait_for_room();
        // This frame is unpacked while the one before is still being written.
        auto unpack_once = [unpack = solver_.capture()]() mutable {
            return std::exchange(unpack, nullptr)();
        };
        const auto state = std::async(std::launch::async, std::move(unpack_once)).share();
        writer_.add(
            [this, status = solver_.status(), state, samples = std::exchange(samples_, {})] {
                file_.append(status, state.get(), samples);
            });
        ++result_.frames;
        result_.last_frame_time = solver_.status().time;
        result_.output_seconds += waiting.seconds();
    }

    const Model& model_;
    Solver& solver_;
    RunFile& file_;
    Probes probes_;
    Schedule frame_times_;
    Schedule probe_times_;
    std::optional<Errand> errand_;
    Schedule errand_times_;
    ProbeSamples samples_;  // Not yet handed to the writer.
    RunResult result_;
    BackgroundJobs writer_;
};

}  // namespace

RunResult record_run(const Model& model, Solver& solver, RunFile& file, RunLimits limits,
                     const std::function<bool(const Status&)>& carry_on,
                     const std::optional<Errand>& errand) {
    return Recorder(model, solver, file, errand).run(limits, carry_on);
}

}  // namespace springtide
