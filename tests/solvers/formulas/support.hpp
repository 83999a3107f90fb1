#pragma once

#include "solvers/reference/reference_solver.hpp"
#include "tests/support/support.hpp"

namespace springtide {

// The kernels of expressions have no specialisations.
inline std::vector<Target> without_portable_forms() {
    std::vector<Target> targets = variants();
    std::erase_if(targets, [](const Target& target) { return !target.options.tuned; });
    return targets;
}

// Calls check(solver) for each engine, and then for the reference.
template <class Check>
void with_reference(const Model& model, const std::vector<Engine>& engines, Check check) {
    for (const Engine& engine : engines) {
        SCOPED_TRACE(describe(engine));
        check(*start_simulation(model, engine).solver);
    }
    SCOPED_TRACE("the reference");
    check(*make_reference_solver(model));
}

}  // namespace springtide
