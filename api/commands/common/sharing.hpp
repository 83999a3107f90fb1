// What commands do alike when several ranks run them. All but on_its_own() are collective.
#pragma once

#include "api/commands/common/command.hpp"
#include "solvers/shared_solver.hpp"

namespace springtide::commands {

// Throws InputError unless all ranks give the same text. `what` says what that stands for.
void require_the_same(const Ranks& ranks, std::string_view what, const std::string& own);

// The ranks of a machine take its GPUs in turn, and divide the cores that they have in common.
void share_machine(const Ranks& ranks, SolverOptions& solver);

// Each rank's, in order of rank.
std::vector<Json> gather_json(const Ranks& ranks, const Json& own);

// For work that a rank does with no other.
Options on_its_own(Options options);

// The load, the memory and the messages of the ranks, as `run --json` gives them.
Json json_of(const SharedSolver& solver, const Ranks& ranks);

}  // namespace springtide::commands
