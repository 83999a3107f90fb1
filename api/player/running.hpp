// A scene on a device, from its start or from a later state, with a mouse spring in it.
#pragma once

#include "api/player/mouse_spring.hpp"
#include "api/player/painter.hpp"
#include "engine/step/probes/probes.hpp"
#include "include/springtide/simulation.hpp"

namespace springtide::viewer {

class Running {
  public:
    // With no strategy in the engine's options, it takes the usual one. `size` is the scene's, m.
    Running(std::shared_ptr<const Model> model, const Engine& engine, double size);
    // Goes on from where another is, with all that its solver remembers. The model is the other's,
    // or has the same shapes and other physics.
    Running(const Running& other, std::shared_ptr<const Model> model, const Engine& engine,
            double size);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running();

    [[nodiscard]] const Model& model() const { return *model_; }
    [[nodiscard]] const std::shared_ptr<const Model>& shared_model() const { return model_; }
    [[nodiscard]] const Engine& engine() const { return engine_; }
    [[nodiscard]] MouseSpring* mouse_spring() {
        return mouse_spring_.get();
    }  // null in double precision
    [[nodiscard]] SolverStatus status() const { return solver_->status(); }
    [[nodiscard]] double time() const { return solver_->status().time; }

    // Takes so many steps as `run` would, unless they would last longer than `span`.
    void advance(double span, std::uint64_t steps);

    Particles capture() { return solver_->capture()(); }
    std::vector<double> read_probes() { return probes_->read(); }
    void show(Painter& painter);

  private:
    std::shared_ptr<const Model> model_;
    Engine engine_;
    std::unique_ptr<MouseSpring> mouse_spring_;
    std::optional<api::Simulation> simulation_;
    DeviceSolver* solver_ = nullptr;  // the simulation's
    std::unique_ptr<Probes> probes_;
};

}  // namespace springtide::viewer
