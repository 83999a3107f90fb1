#pragma once

#include "cli/commands.hpp"

namespace springtide::cli {

void bench_batch(const Engine& engine, Report& report);

}  // namespace springtide::cli
