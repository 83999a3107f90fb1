// The cases with known answers that `validate` runs.
#pragma once

#include <functional>

#include "studies/compare/check.hpp"

namespace springtide {

class Engine;

struct Case {
    std::string name;
    // `fine` asks for the full resolution, which is for a GPU. A case may have only one.
    std::function<std::vector<Check>(const Engine& engine, bool fine)> run;
};

std::vector<Case> catalogue();

}  // namespace springtide
