// Reads all of a scene that is written in expressions: [parameters], [[force]], the tension of
// springs, and the displacement and rotation of walls.
#pragma once

#include "engine/io/toml/toml_section.hpp"

namespace springtide {

// The entries of the scene's lists.
struct FormulaSections {
    std::vector<TomlSection> forces, walls, bodies, networks;
};

// The rest of the scene must have been read.
void read_formulas(const TomlSection& parameters, const FormulaSections& tables,
                   SceneDefinition& scene);

}  // namespace springtide
