// One simulation on several ranks. Each has a solver for its slab, and this keeps their loads even.
#pragma once

#include <future>

#include "solvers/gpu_turn.hpp"
#include "solvers/simulation.hpp"
#include "solvers/slab_solver.hpp"

namespace springtide {

// Every call is collective, and so is the function that capture() gives. That leaves the state as
// put_in_order_of_id() does. In a saved state, the ranks may divide the particles in any way.
class SharedSolver final : public Solver, public Resumable, public MachineGauges {
  public:
    // It is started. The engine must have a device, in the precision that the model needs.
    SharedSolver(const Model& model, Engine engine, Accumulate accumulate);

    [[nodiscard]] const SolverStatus& status() const override { return status_; }
    void advance(double time, std::uint64_t most_steps) override;
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;
    void watch(const std::vector<SamplePoint>& points) override { slab_->watch(watched_ = points); }

    // This rank's, by kind of exchange.
    [[nodiscard]] const std::map<std::string, Traffic>& traffic() const { return sharing_.traffic; }
    // The time that the busiest rank of each few steps has worked, over the mean of all ranks.
    [[nodiscard]] double imbalance() const { return mean_work_ > 0 ? most_work_ / mean_work_ : 1; }
    [[nodiscard]] const Slabs& slabs() const { return sharing_.slabs; }
    // How often the ranks' memory has been sized anew.
    [[nodiscard]] int resizings() const { return resizings_; }

    // Of this rank's particles.
    std::vector<Rates> rates() override { return slab_->rates(); }
    std::vector<FieldSample> sample() override { return slab_->sample(); }
    double front(std::size_t fluid, Direction direction) override {
        return slab_->front(fluid, direction);
    }
    Vector centre_of(std::size_t object) override { return slab_->centre_of(object); }
    Vector position_of(std::uint64_t id) override { return slab_->position_of(id); }
    std::vector<Vector> points_of(std::size_t object) override { return slab_->points_of(object); }
    Load load_on(std::size_t owner, const Vector& about) override {
        return slab_->load_on(owner, about);
    }
    [[nodiscard]] Motions wall_motions() const override { return slab_->wall_motions(); }
    BodyMotion motion_of(std::size_t body) override { return slab_->motion_of(body); }
    [[nodiscard]] Vector orientation_of(std::size_t owner) const override {
        return slab_->orientation_of(owner);
    }
    double tension_in(std::size_t body, std::size_t mooring) override {
        return slab_->tension_in(body, mooring);
    }
    double fluid_in(const FluidBox& box) override { return slab_->fluid_in(box); }
    JointReading read_joint(std::size_t joint) override { return slab_->read_joint(joint); }
    Load load_on_pin(const Pin& pin, const Vector& about) override {
        return slab_->load_on_pin(pin, about);
    }

  private:
    std::function<Particles()> capture_with(FieldChoice fields) override;

    [[nodiscard]] Slabs::Counts all_of(Slabs::Counts own) const;
    // The model's solids, and these rows of its fluid for each rank.
    [[nodiscard]] Particles start_of(const Routes& routes) const;
    void start_with(const Particles& state);
    void move_into_new_memory(SavedState state);
    void plan();
    void follow_work(double owned);

    const Model& model_;
    const Ranks& ranks_ = *model_.ranks;
    Engine engine_;
    Accumulate accumulate_;
    bool solids_round_alike_;
    Sharing sharing_;
    GpuTurn turn_{ranks_, *engine_.device()};
    std::unique_ptr<SlabSolver> slab_;
    std::shared_future<void> unpacking_;  // of the last capture, which reads `slab_`
    SolverStatus status_;
    std::vector<SamplePoint> watched_;
    std::vector<double> shares_;               // of the particles, that each rank is to have
    std::optional<std::uint64_t> planned_at_;  // a step
    double work_ = 0;                          // s, since then
    double most_work_ = 0, mean_work_ = 0;     // s, in all
    int resizings_ = 0;
};

}  // namespace springtide
