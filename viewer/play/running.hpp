// A scene on a device, from its start or from a later state, with a hand in it.
#pragma once

#include "engine/step/probes.hpp"
#include "include/springtide/simulation.hpp"
#include "viewer/play/hand.hpp"
#include "viewer/play/painter.hpp"

namespace springtide::viewer {

struct Checkpoint {
    Particles state;
    double time = 0;  // s
    std::uint64_t steps = 0;
};

class Running {
  public:
    // With no strategy in the engine's options, it takes the usual one. `size` is the scene's, m.
    Running(std::shared_ptr<const Model> model, const Engine& engine, double size,
            std::optional<Checkpoint> from = {});
    // Goes on from exactly where another is, with all that its solver remembers.
    Running(const Running& other, const Engine& engine, double size);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running();

    [[nodiscard]] const Model& model() const { return *model_; }
    [[nodiscard]] const std::shared_ptr<const Model>& shared_model() const { return model_; }
    [[nodiscard]] const Engine& engine() const { return engine_; }
    [[nodiscard]] Hand* hand() { return hand_.get(); }  // null in double precision
    [[nodiscard]] Status status() const;                // It counts from the scene's start.
    [[nodiscard]] double time() const { return first_time_ + solver_->status().time; }

    // Takes so many steps as `run` would, unless they would last longer than `span`.
    void advance(double span, std::uint64_t steps);

    Checkpoint capture();
    std::vector<double> read_probes() { return probes_->read(); }
    void show(Painter& painter);

  private:
    void start_from(const std::shared_ptr<const Model>& first, double size);

    std::shared_ptr<const Model> model_;
    Engine engine_;
    double first_time_ = 0;
    std::uint64_t first_steps_ = 0;
    std::vector<std::uint32_t> left_out_;  // springs
    std::unique_ptr<Hand> hand_;
    std::shared_ptr<void> delay_;  // a term in the solver's precision
    std::optional<api::Simulation> simulation_;
    DeviceSolver* solver_ = nullptr;  // the simulation's
    std::unique_ptr<Probes> probes_;
};

}  // namespace springtide::viewer
