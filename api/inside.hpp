// What the public types hold. The commands and the viewer load, open and start through the API, and
// reach the engine from here for what it does not offer.
#pragma once

#include "include/springtide/device.hpp"
#include "include/springtide/scene.hpp"
#include "solvers/simulation.hpp"

namespace springtide::api {

struct SceneParts {
    std::string name;
    springtide::Scene definition;
};

// It is moved out, unless the scene has other copies.
springtide::Scene definition_of(Scene&& scene);

class FairMutex;

struct DeviceParts {
    Engine engine;
    std::shared_ptr<FairMutex> mutex;  // All that are open on one CUDA GPU have the same.
};

// The words for a choice among the options, the default first.
template <class Choice>
using Choices = std::vector<std::pair<std::string, Choice>>;
using BackendChoice = std::pair<std::optional<Backend>, bool>;  // True is the reference.
Choices<BackendChoice> backend_choices();
Choices<std::optional<Accumulate>> accumulate_choices();
Choices<std::optional<Precision>> precision_choices();

// Throws InputError if the options cannot be met.
Device open(const SolverOptions& options);
Device device_of(Engine engine);
inline Engine engine_of(const Device& device) { return device.parts().engine; }

}  // namespace springtide::api
