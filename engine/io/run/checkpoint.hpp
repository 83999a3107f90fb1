// A saved state as an HDF5 file: its arrays as datasets, and its texts as attributes of /texts.
#pragma once

#include "engine/io/run/run_claim.hpp"
#include "engine/model/saved_state.hpp"

namespace springtide {

constexpr std::int64_t checkpoint_format_version = 1;

// Replaces the run's checkpoint in one move. If `durable`, the disk has it before this returns.
// Throws RunError, and leaves the old one as it was. Each rank writes its own rows of the fluid.
void write_checkpoint(const RunClaim& claim, const SavedState& state, bool durable,
                      const Ranks& ranks = Ranks::alone());

// Whether it says that it is one. It may still be damaged.
bool is_checkpoint(const std::filesystem::path& path);

// Mends one run of damaged bytes in place, by the file's parity. Gives what it did, or nothing if
// there was no damage or too much. Throws InputError if it cannot write.
std::string repair_checkpoint(const std::filesystem::path& path);

// Throws InputError if it is not a sound checkpoint that this version can read. Each rank gets a
// share of the fluid's rows.
SavedState read_checkpoint(const std::filesystem::path& path, const Ranks& ranks = Ranks::alone());

}  // namespace springtide
