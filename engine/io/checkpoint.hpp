// A saved state as an HDF5 file: its arrays as datasets, and its texts as attributes of /texts.
#pragma once

#include "engine/io/run_claim.hpp"
#include "engine/model/saved_state.hpp"

namespace springtide {

constexpr std::int64_t checkpoint_format_version = 1;

// Replaces the run's checkpoint in one move. If `durable`, the disk has it before this returns.
// Throws RunError, and leaves the old one as it was.
void write_checkpoint(const RunClaim& claim, const SavedState& state, bool durable);

// Throws InputError if it is not a sound checkpoint that this version can read.
SavedState read_checkpoint(const std::filesystem::path& path);

}  // namespace springtide
