// Springtide's public API. docs/cpp-api.md describes it.
#pragma once

#include "errors.hpp"
#include "run.hpp"
#include "simulation.hpp"

namespace springtide {
using namespace api;  // The engine has types of the same names, so these are declared apart.
}
