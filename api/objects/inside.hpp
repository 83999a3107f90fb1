// What the public types hold, for the commands and the player.
#pragma once

#include "include/springtide/device.hpp"
#include "include/springtide/scene.hpp"
#include "solvers/simulation.hpp"

namespace springtide::api {

struct SceneParts {
    std::string name;
    SceneDefinition definition;
};

// It is moved out, unless the scene has other copies.
SceneDefinition definition_of(Scene&& scene);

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

// These two throw InputError if the options cannot be met.
SolverOptions solver_options_of(const DeviceOptions& options);
Device open(const SolverOptions& options);
Device device_of(Engine engine);
inline Engine engine_of(const Device& device) { return device.parts().engine; }

}  // namespace springtide::api
