// The part of a run file that never changes. The library makes it, in memory.
#pragma once

#include "engine/io/hdf5/growing_file.hpp"
#include "engine/io/hdf5/hdf5.hpp"
#include "engine/model/model.hpp"

namespace springtide {

// The samples that /objects has of the walls. It is collective, and only rank 0 gets them.
std::vector<WallParticle> first_layers_of(const Model& model);

// Adds /objects: the names of what moves, and the walls.
void write_objects(hid_t file, const Model& model, const std::vector<WallParticle>& first_layers,
                   bool double_precision);

// Starts a growing file with all that is in the root of one in memory.
void start_from(hid_t memory_file, hdf5::GrowingFile& file);

}  // namespace springtide
