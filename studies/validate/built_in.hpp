// What the built-in cases share.
#pragma once

#include "engine/base/errors.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/setup/build_model.hpp"

namespace springtide {

inline SceneDefinition built_in_scene(const std::string& text,
                                      const std::vector<std::string>& overrides = {}) {
    return parse_scene(text, "a built-in case", overrides);
}

inline Model built_in_model(const std::string& text,
                            const std::vector<std::string>& overrides = {}) {
    return build_model(built_in_scene(text, overrides));
}

// A run that has diverged stands still, which some checks would take for success.
inline void run_or_throw(const Model& model, Solver& solver, double time) {
    solver.run_to(time);
    if (solver.status().fault)
        throw RunError(explain_fault(model, solver.status(), solver.capture()()));
}

}  // namespace springtide
