// Springtide's public API. docs/cpp-api.md describes it.
#pragma once

#include "commands.hpp"
#include "errors.hpp"
#include "run.hpp"
#include "simulation.hpp"

namespace springtide {
using namespace api;  // The shared library exports this namespace alone.
}
