// A run file's /scenery. docs/output.md gives the layout. Everything here throws hdf5::Error.
#pragma once

#include "engine/image/scenery/scenery.hpp"
#include "engine/io/hdf5/hdf5.hpp"

namespace springtide {

void write_scenery(hid_t file, const Scenery& scenery);

// These two complete a scenery that has its dimensions, its spacing and the names of its parts. The
// second is for a run that has none, and takes its first frame.
void read_scenery(hid_t file, Scenery& scenery);
void guess_scenery(hid_t file, const Particles& start, Scenery& scenery);

// Kernels trust its indices.
void check_scenery(const Scenery& all);

}  // namespace springtide
