// Reed–Solomon parity at the end of a file, which repairs any one run of damaged bytes up to 1% of
// the whole. docs/long-runs.md has the layout. Failures throw std::system_error.
#pragma once

#include <vector>

#include "engine/base/ranks.hpp"
#include "engine/io/file/plain_file.hpp"

namespace springtide {

// Each rank has the file open, and works out a stripe.
void append_parity(const PlainFile& file, const Ranks& ranks = Ranks::alone());

// The checksum of all ranks' bytes in order of rank, from that of each one's own. It goes on from
// that of the bytes before.
std::uint32_t joined_checksum(const Ranks& ranks, std::uint32_t own, std::uint64_t bytes,
                              std::uint32_t before = 0);

// Whether the file ends in a sound note of its parity.
bool has_parity(const PlainFile& file);

struct MendedBytes {
    std::uint64_t address;
    std::string bytes;  // that belong there
    std::size_t wrong;  // how many of them differ from the file's
};

// What makes a file that has parity whole. There are none if it is whole, or is beyond repair.
std::vector<MendedBytes> corrections_by_parity(const PlainFile& file);

}  // namespace springtide
