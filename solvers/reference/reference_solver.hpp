// The reference solver: all pairs, double precision, written from docs/methods.md. It shares the
// model with the engine and nothing else, so that a wrong law cannot agree with itself.
#pragma once

#include <memory>

#include "engine/model/solver.hpp"

namespace springtide {

std::unique_ptr<Solver> make_reference_solver(const Model& model);

// The rates of some rows of the model's initial state. The cost is in proportion to their number,
// so this can check a scene that is too large for all pairs.
std::vector<Rates> reference_rates(const Model& model, const std::vector<std::size_t>& rows);

}  // namespace springtide
