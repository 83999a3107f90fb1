#pragma once

#include <cstdint>

namespace springtide {

// A row of the kernel that clears and copies, or of the one that scans.
struct alignas(32) Transfer {
    enum Kind : std::uint64_t { clear, upload, download, scan };

    std::uint64_t place;   // in the arena, in bytes
    std::uint64_t staged;  // in the inbox or the outbox; a multiple of 16
    std::uint64_t bytes;
    Kind kind;
};

}  // namespace springtide
