// How several ranks append to a growing series. Rank 0 finds the room, and each writes its own
// rows.
#include <algorithm>

#include "engine/io/hdf5/growing_series.hpp"

namespace springtide::hdf5 {
namespace {

// A rank's rows: those before its first whole chunk, its whole chunks, and the rows after them.
struct Share {
    Share(const ChunkedArray& array, const std::vector<std::uint64_t>& ends, int rank)
        : first(rank == 0 ? array.rows : ends[rank - 1]) {
        const std::uint64_t rows = ends[rank] - first;
        head = std::min(rows, (array.chunk_rows - first % array.chunk_rows) % array.chunk_rows);
        chunks = (rows - head) / array.chunk_rows;
        tail = (rows - head) % array.chunk_rows;
    }

    std::uint64_t first, head, chunks, tail;
};

}  // namespace

void GrowingSeries::append_shares(std::string_view bytes, std::uint64_t rows) {
    if (!space_.ranks.several()) return append_rows(bytes, rows);
    struct Known {
        ChunkedArray array;
        std::uint64_t rows;
    };
    const std::vector<Known> all = space_.ranks.gather(Known{array_, rows});
    const ChunkedArray& array = all[0].array;
    std::vector<std::uint64_t> ends;
    ends.reserve(all.size());
    for (std::uint64_t end = array.rows; const Known& one : all) ends.push_back(end += one.rows);
    std::vector<std::uint32_t> singles;
    bytes = as_stored(array, bytes, rows, singles);
    array.compressed ? share_compressed(array, bytes, ends) : share_plain(array, bytes, ends);
}

void GrowingSeries::share_plain(const ChunkedArray& array, std::string_view rows,
                                const std::vector<std::uint64_t>& ends) {
    const std::uint64_t size = array.chunk_rows;
    std::vector<Address> chunks;
    while (space_.ranks.leads() && array_.rows < ends.back()) {
        const std::uint64_t used = array_.rows % size;
        chunks.push_back(room_for_next_row() - used * array.row_bytes());
        array_.rows = std::min(array_.rows + size - used, ends.back());
    }
    chunks = space_.ranks.broadcast(chunks);
    for (std::uint64_t row = Share(array, ends, space_.ranks.rank()).first; !rows.empty();) {
        const std::string_view piece = rows.substr(0, (size - row % size) * array.row_bytes());
        space_.file.write(chunks[row / size - array.rows / size] + row % size * array.row_bytes(),
                          piece);
        rows.remove_prefix(piece.size());
        row += piece.size() / array.row_bytes();
    }
}

// Rank 0 compresses the chunks that have rows of more than one rank.
void GrowingSeries::share_compressed(const ChunkedArray& array, std::string_view rows,
                                     const std::vector<std::uint64_t>& ends) {
    const Ranks& ranks = space_.ranks;
    const Share own(array, ends, ranks.rank());
    const std::string_view head = rows.substr(0, own.head * array.row_bytes());
    const std::string_view tail = rows.substr(rows.size() - own.tail * array.row_bytes());
    const std::vector<std::string> chunks = compressed_chunks(array, rows.substr(head.size()));
    std::vector<char> edges(head.begin(), head.end());
    edges.insert(edges.end(), tail.begin(), tail.end());
    std::vector<std::uint64_t> sizes(chunks.size());
    std::ranges::transform(chunks, sizes.begin(), [](const auto& chunk) { return chunk.size(); });
    edges = ranks.join_on_leader(edges);
    sizes = ranks.join_on_leader(sizes);

    std::vector<std::vector<Address>> rooms(ranks.count());
    const char* edge = edges.data();
    const auto append_edge = [&](std::uint64_t count) {
        append_rows({edge, count * array.row_bytes()}, count);
        edge += count * array.row_bytes();
    };
    auto size = sizes.begin();
    for (int rank = 0; ranks.leads() && rank < ranks.count(); ++rank) {
        const Share share(array, ends, rank);
        append_edge(share.head);
        for (; rooms[rank].size() < share.chunks; array_.rows += array.chunk_rows)
            rooms[rank].push_back(room_for_chunk(array_.rows / array.chunk_rows, *size++));
        append_edge(share.tail);
    }
    const std::vector<Address> addresses =
        ranks.exchange(std::vector<std::span<const Address>>(rooms.begin(), rooms.end()));
    for (std::size_t k = 0; k < chunks.size(); ++k) space_.file.write(addresses[k], chunks[k]);
}

}  // namespace springtide::hdf5
