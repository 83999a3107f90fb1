// Rows of particles that are spread over ranks: how they are numbered, and how they are moved.
#pragma once

#include "engine/model/model.hpp"
#include "engine/model/saved_state.hpp"

namespace springtide {

// For each rank, the rows that it is to have. A row may go to several, or to none.
using Routes = std::vector<std::vector<std::uint32_t>>;

// Gives the fluid of `model.particles`, which must have no solids, its ids. Its rows are in groups,
// which end at `group_ends`. Each group is numbered through all ranks before the next.
void number_fluid(Model& model, const std::vector<std::size_t>& group_ends);
// With each fluid as a group.
void number_fluid(Model& model);

// Sets `model.walls_elsewhere`.
void count_walls(Model& model);

// These replace a rank's rows by those that come to it, in order of the rank that sent them. They
// hold two copies of only one column at a time. A saved state moves its fluid alone.
void send_rows(const Ranks& ranks, const Routes& routes, Particles& state);
void send_rows(const Ranks& ranks, const Routes& routes, SavedState& state);

// Gives every rank the arrays of rank 0.
void broadcast_arrays(const Ranks& ranks, SavedState& state);

// From states in which each rank has some of the fluid, in order of id, and all of the solids.
// Afterwards the fluid is in order of id through the ranks, in about equal shares, or else all on
// rank 0 if `to_leader`. Only rank 0 keeps the solids.
void put_in_order_of_id(const Model& model, Particles& state, bool to_leader);

}  // namespace springtide
