// Makes a model that starts where a run has got to.
#pragma once

#include "engine/model/model.hpp"

namespace springtide::viewer {

// Whether anything in it goes by the clock: a wall's path, an inlet, or a change of gravity.
bool is_scheduled(const Model& model);

// What is already moving needs the room that it had, even if the changed scene would at rest not.
// It also keeps the sound speed that the old run has reached, which is that model's times the gain.
Model changed_model(Scene scene, const Model& old, double sound_speed_gain);

// The state is of a model with the same shapes. Rigid bodies start in their present poses, and the
// broken springs are left out. There must be no inlet, since its particles are numbered by time.
Model carried_on(Model model, Particles state);

// The indices in the whole model of springs that broke since those were left out, with those.
std::vector<std::uint32_t> all_broken(const std::vector<std::uint32_t>& left_out,
                                      const std::vector<std::uint32_t>& since);

}  // namespace springtide::viewer
