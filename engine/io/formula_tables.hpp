// Reads all of a scene that is written in expressions: [parameters], [[force]], the tension of
// springs, and the displacement and rotation of walls.
#pragma once

#include "engine/io/toml_table.hpp"

namespace springtide {

// The entries of the scene's lists.
struct FormulaTables {
    std::vector<TomlTable> forces, walls, bodies, networks;
};

// The rest of the scene must have been read.
void read_formulas(const TomlTable& parameters, const FormulaTables& tables, Scene& scene);

}  // namespace springtide
