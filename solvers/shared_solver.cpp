#include "solvers/shared_solver.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/model/defaults/sound_speed_control.hpp"
#include "solvers/sph/boundary.hpp"

namespace springtide {
namespace {

static_assert(steps_between_checks % steps_between_plans == 0);

// How far one measurement moves a rank's share towards its speed. More would chase noise.
constexpr double share_gain = 0.2;

// A rank works out the samples and the points of lines that lie just beyond its slab, from the
// fluid that is a search radius beyond those.
int ghost_radii_of(const Model& model) {
    return count_boundary_samples(model) > 0 || !model.structure->segments.empty() ? 2 : 1;
}

std::vector<Vector> fluid_points_of(const SavedState& state) {
    return state.get_vectors("fluid/position", state.get<std::uint32_t>("fluid/object").size());
}

}  // namespace

SharedSolver::SharedSolver(const Model& model, Engine engine, Accumulate accumulate)
    : model_(model),
      engine_(std::move(engine)),
      accumulate_(accumulate),
      sharing_{ranks_, *engine_.device(), Slabs(model, ghost_radii_of(model)), share_solids(model)},
      shares_(ranks_.count(), 1.0 / ranks_.count()) {
    const SolverOptions& options = engine_.options();
    if (!ranks_.all_have(fmt::format("{} {} {}", name_of(engine_.precision()),
                                     repeatable(accumulate), options.deterministic)))
        throw InputError(
            "All ranks must have the same --precision, --accumulate and --deterministic.");
    const DeviceInfo& device = engine_.device()->info();
    solids_round_alike_ =
        ranks_.all_have(fmt::format("{} {} {} {} {}", engine_.backend_name(), device.name,
                                    device.vector_bits, options.device_options.tuned,
                                    options.device_options.fast_maths)) &&
        repeatable(accumulate);

    const auto points = std::span(model.particles.position).first(model.first_solid_row());
    const Slabs::Counts counts = all_of(sharing_.slabs.count(points));
    sharing_.slabs.place(counts, shares_);
    sharing_.slabs.fit_rooms(counts);
    start_with(start_of(sharing_.slabs.routes_of(points)));
    status_ = slab_->status();
}

Slabs::Counts SharedSolver::all_of(Slabs::Counts own) const {
    ranks_.add_up(std::span(own));
    return own;
}

Particles SharedSolver::start_of(const Routes& routes) const {
    const Particles& own = model_.particles;
    const bool any_go = std::ranges::any_of(routes, [](const auto& rows) { return !rows.empty(); });
    Particles state = any_go ? own : Particles();
    send_rows(ranks_, routes, state);
    for (std::size_t row = model_.first_solid_row(); row < own.size(); ++row)
        state.append(own, row);
    return state;
}

void SharedSolver::start_with(const Particles& state) {
    if (unpacking_.valid()) unpacking_.wait();
    slab_.reset();
    sharing_.walls = sharing_.slabs.walls_in_window(model_);
    slab_ = make_slab_solver(model_, *engine_.device(), engine_.precision(),
                             engine_.options().point_layout, sharing_);
    slab_->load(state);
    slab_->start(accumulate_);
    slab_->watch(watched_);
}

void SharedSolver::move_into_new_memory(SavedState state) {
    start_with(start_of(Routes(ranks_.count())));
    send_rows(ranks_, sharing_.slabs.routes_of(fluid_points_of(state)), state);
    slab_->restore(state);
    status_ = slab_->status();
}

void SharedSolver::save(SavedState& state) const {
    slab_->save(state);
    sharing_.slabs.save(state);
}

// With the slabs that it had, a run goes on to the bit as if it had not stopped.
void SharedSolver::restore(const SavedState& state) {
    if (!sharing_.slabs.restore(state)) {
        const Slabs::Counts counts = all_of(sharing_.slabs.count(fluid_points_of(state)));
        sharing_.slabs.place(counts, shares_);
        sharing_.slabs.fit_rooms(counts);
    }
    move_into_new_memory(state);
}

// A rank's share follows the particles that it gets through in a second. A deterministic run cannot
// go by the clock, and keeps equal shares.
void SharedSolver::follow_work(double owned) {
    const auto all = ranks_.gather(std::array{owned, std::exchange(work_, 0)});
    double most = 0;
    double measured_shares = 0;
    std::vector<double> speeds;
    for (const auto& [particles, seconds] : all) {
        most = std::max(most, seconds);
        mean_work_ += seconds / ranks_.count();
        const double share = shares_[speeds.size()];
        if (speeds.emplace_back(seconds > 0 ? particles / seconds : 0) > 0)
            measured_shares += share;
    }
    most_work_ += most;
    if (engine_.options().deterministic) return;
    const double total = std::reduce(speeds.begin(), speeds.end());
    for (std::size_t rank = 0; rank < shares_.size(); ++rank) {
        if (speeds[rank] > 0)
            shares_[rank] =
                std::lerp(shares_[rank], measured_shares * speeds[rank] / total, share_gain);
    }
}

void SharedSolver::plan() {
    planned_at_ = status_.steps;
    if (!solids_round_alike_ && model_.structure->size() > 0 &&
        status_.steps % steps_between_checks == 0)
        slab_->copy_solids_from_leader();
    const Slabs::Counts own = slab_->count_columns();
    follow_work(std::reduce(own.begin(), own.end()));
    const Slabs::Counts counts = all_of(own);
    sharing_.slabs.aim(counts, shares_);
    // The solver must be saved while it still has the window that it was made with.
    Slabs resized = sharing_.slabs;
    if (!resized.fit_rooms(counts)) return;
    SavedState state;
    slab_->save(state);
    sharing_.slabs = std::move(resized);
    move_into_new_memory(std::move(state));
    ++resizings_;
}

void SharedSolver::advance(double time, std::uint64_t most_steps) {
    if (status_.fault || time <= status_.time || most_steps == 0) return;
    const std::uint64_t since_plan = status_.steps % steps_between_plans;
    ranks_.with_turn(turn_, [&] {
        if (since_plan == 0 && planned_at_ != status_.steps) plan();
        const Stopwatch stopwatch;
        const double waited = ranks_.waited();
        slab_->advance(time, std::min<std::uint64_t>(most_steps, steps_between_plans - since_plan));
        work_ += stopwatch.seconds() - (ranks_.waited() - waited);
    });
    status_ = slab_->status();
}

std::function<Particles()> SharedSolver::capture_with(FieldChoice fields) {
    const auto state = std::make_shared<Particles>();
    auto unpack = [state, own = slab_->capture(fields), before = unpacking_]() mutable {
        // These are let go here, since the future keeps this closure alive.
        if (before.valid()) std::exchange(before, {}).wait();
        *state = std::exchange(own, nullptr)();
    };
    unpacking_ = std::async(std::launch::async, std::move(unpack));
    return [this, state, unpacked = unpacking_] {
        unpacked.get();
        put_in_order_of_id(model_, *state, false);
        return std::move(*state);
    };
}

}  // namespace springtide
