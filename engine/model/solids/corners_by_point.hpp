#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace springtide {

// For each point, the corners of pieces that meet there, in the pieces' order.
struct CornersByPoint {
    std::vector<std::uint32_t> starts;  // of each point's entries, and their end
    std::vector<std::uint32_t> entries;

    // A piece has an array `corners`, of which count_of(piece) are used. Corner k of piece p is
    // listed as entry_of(p, k).
    template <class Piece, class CountOf, class EntryOf>
    CornersByPoint(std::size_t points, const std::vector<Piece>& pieces, CountOf count_of,
                   EntryOf entry_of)
        : starts(points + 1) {
        for (const Piece& piece : pieces) {
            for (std::uint32_t k = 0; k < count_of(piece); ++k) ++starts[piece.corners[k]];
        }
        // A counting sort. Filling from the ends leaves the starts behind.
        std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
        entries.resize(starts.back());
        for (auto p = std::uint32_t(pieces.size()); p-- > 0;) {
            for (std::uint32_t k = 0; k < count_of(pieces[p]); ++k)
                entries[--starts[pieces[p].corners[k]]] = entry_of(p, k);
        }
    }
};

}  // namespace springtide
