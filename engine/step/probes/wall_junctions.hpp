// The lines along which two walls meet under fluid. The forces between particles and wall samples
// are right in total, but the kernel carries part of one wall's load across such a line to the
// other. That part is proportional to the pressure on the line. docs/methods.md has the formula.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// A short piece of such a line, as it starts. In 2-D it is the whole line.
struct WallJunction {
    std::size_t through;  // the wall whose surface goes on under the other
    std::size_t standing;
    Vector position;  // m
    Vector anchor;    // m; a point just inside `through`, which leaves it if the walls part
    // Times the pressure, the force that `through` must gain and `standing` must lose, m².
    Vector transfer;
};

// Those between the walls that are flagged and any others. A pair's pieces do not depend on which
// of the two is flagged.
std::vector<WallJunction> find_junctions(const Model& model, const std::vector<bool>& wanted);

}  // namespace springtide
