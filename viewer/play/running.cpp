#include "viewer/play/running.hpp"

#include "api/started.hpp"
#include "engine/model/saved_state.hpp"
#include "solvers/joined_solver.hpp"
#include "viewer/play/carry_on.hpp"

namespace springtide::viewer {
namespace {

// A solver's clock starts at zero. This term comes last, and gets the others ready again for the
// scene's own time.
template <class Real>
class Delay final : public Term<Real> {
  public:
    Delay(double start, std::vector<Term<Real>*> terms) : start_(start), terms_(std::move(terms)) {}

    bool prepare(double time, double span,
                 const Buffer<typename Term<Real>::K::Clock>& clock) override {
        bool changed = false;
        for (Term<Real>* term : terms_) changed |= term->prepare(start_ + time, span, clock);
        return changed;
    }

  private:
    double start_;
    std::vector<Term<Real>*> terms_;
};

}  // namespace

Running::Running(std::shared_ptr<const Model> model, const Engine& engine, double size,
                 std::optional<Checkpoint> from)
    : model_(std::move(model)), engine_(engine) {
    std::shared_ptr<const Model> first = model_;
    if (from) {
        first_time_ = from->time;
        first_steps_ = from->steps;
        left_out_ = from->state.broken_springs;
        first = std::make_shared<const Model>(carried_on(*model_, std::move(from->state)));
    }
    start_from(first, size);
}

Running::Running(const Running& other, const Engine& engine, double size)
    : model_(other.model_),
      engine_(engine),
      first_time_(other.first_time_),
      first_steps_(other.first_steps_),
      left_out_(other.left_out_) {
    SavedState saved;
    dynamic_cast<Resumable&>(*other.solver_).save(saved);
    start_from(other.simulation_->parts().model, size);
    // A step that lasts no time then finds again what probes and pictures read.
    saved.put_one<std::uint32_t>("clock/edited", 1);
    saved.arrays.erase("clock/batch_times");
    dynamic_cast<Resumable&>(*solver_).restore(saved);
}

void Running::start_from(const std::shared_ptr<const Model>& first, double size) {
    const Model& start = *first;
    const Engine engine = engine_;
    const auto join = [&]<class Real>(ParticleStore<Real>& store, std::vector<Term<Real>*>& terms) {
        if (first_time_ > 0 && is_scheduled(start)) {
            const auto delay = std::make_shared<Delay<Real>>(first_time_, terms);
            terms.push_back(delay.get());
            delay_ = delay;
        }
        if constexpr (std::is_same_v<Real, float>) {
            hand_ = std::make_unique<Hand>(start, store, size);
            terms.push_back(hand_.get());
        }
    };
    const Joins joins{join, join};
    simulation_ = api::start(first, api::device_of(engine), &joins);
    solver_ = &dynamic_cast<DeviceSolver&>(*simulation_->parts().solver);
    for (const Accumulate one : every_strategy) {
        if (name_of(one) == simulation_->accumulate()) engine_ = engine.with(one);
    }
    probes_ = std::make_unique<Probes>(*model_, *solver_, first_time_);
}

Running::~Running() = default;

Status Running::status() const {
    Status status = solver_->status();
    status.time += first_time_;
    status.steps += first_steps_;
    return status;
}

void Running::advance(double span, std::uint64_t steps) {
    if (hand_ && hand_->holding()) span = std::min(span, hand_->patience());
    solver_->advance(solver_->status().time + span, steps);
}

Checkpoint Running::capture() {
    Checkpoint now{solver_->capture()(), time(), status().steps};
    now.state.broken_springs = all_broken(left_out_, now.state.broken_springs);
    return now;
}

void Running::show(Painter& painter) {
    // Two OpenCL contexts share no memory, but two streams of one GPU do, as threads do.
    const DeviceInfo& here = engine_.device()->info();
    const DeviceInfo& there = painter.device();
    if (here.backend != there.backend || here.index != there.index ||
        here.backend == Backend::opencl || solver_->single_store() == nullptr) {
        const Moment moment = moment_of(*model_, time(), capture().state);
        painter.show(time(), [&](Renderer& renderer) { renderer.load(moment); });
        return;
    }
    const std::vector<std::uint32_t> broken = all_broken(left_out_, solver_->broken_springs());
    engine_.device()->finish();
    painter.show(time(), [&](Renderer& renderer) {
        renderer.load(*model_, *solver_->single_store(), time(), solver_->status().sound_speed_gain,
                      broken);
    });
}

}  // namespace springtide::viewer
