// Finds soft bodies that have gone into or through each other.
//
// The solvers stop a run when a contact is pressed past its limit. A point that slips between the
// faces of a crushed or tangled surface has no contact to press, so only the surfaces show it.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

struct Crossing {
    std::uint32_t body;   // that has gone in
    std::uint32_t other;  // that it has gone into
    Vector place;         // one of those where it has
};

// One for each body and each other that it has crossed, in order of `other` and then of `body`. A
// point must lie half a spacing inside a solid, or the ends of an edge of cloth a quarter of a
// spacing to either side of another sheet. Contact allows neither.
std::vector<Crossing> find_crossings(const Model& model, const Particles& state);

// Throws RunError, which says where and when, for bodies that have crossed since the start.
void refuse_crossings(const Model& model, double time, const Particles& state);

}  // namespace springtide
