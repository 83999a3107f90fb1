// In a run of version 0.1.0, attributes with the same text share one copy of it. A program that
// changes one of them frees that copy, and so damages the rest.
#pragma once

#include "engine/io/run/run_claim.hpp"

namespace springtide {

// Gives each text attribute a copy of its own, in a way that a kill cannot damage. A run that could
// be resumed still can. Throws InputError if it is damaged, and RunError if a write fails.
void repair_run(const RunClaim& claim);

}  // namespace springtide
