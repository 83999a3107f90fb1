// What a Simulation holds, and how one is started from a model.
#pragma once

#include "api/objects/inside.hpp"
#include "include/springtide/simulation.hpp"

namespace springtide {
class Probes;
struct Joins;
}  // namespace springtide

namespace springtide::api {

class DeviceLock;

// Makes StateViews, and owns what they need besides the store.
class ViewProvider {
  public:
    virtual ~ViewProvider() = default;
    virtual StateViews lend() = 0;
};

struct SimulationParts {
    SimulationParts(std::shared_ptr<const Model> of, Device on);
    SimulationParts(const SimulationParts&) = delete;
    SimulationParts& operator=(const SimulationParts&) = delete;
    ~SimulationParts();

    [[nodiscard]] Status status() const;
    [[nodiscard]] std::vector<double> read_probes();
    // Waits for whatever the caller has queued on views. Call it before reading or changing state.
    void settle(const DeviceLock& lock) const;
    // Throws InputError if the scene is not planned so far.
    void check_time(double time) const;

    const std::shared_ptr<const Model> model;
    const Device device;
    std::string name;  // of the scene
    std::unique_ptr<Solver> solver;
    std::string accumulate;
    std::unique_ptr<Probes> probes;  // These two wait to be wanted.
    std::unique_ptr<ViewProvider> views;
    bool lent = false;        // whether there are views of the present state
    double aim = 0;           // s; what step() divides into steps
    std::uint64_t slice = 1;  // steps between two questions to the caller
};

// With terms that are not the scene's own, the device cannot be the reference.
Simulation start(std::shared_ptr<const Model> model, const Device& device,
                 const Joins* joins = nullptr);

}  // namespace springtide::api
