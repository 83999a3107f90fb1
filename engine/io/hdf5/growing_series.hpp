// A dataset of a growing file: [rows] with one column, and [rows, columns] otherwise.
#pragma once

#include <span>

#include "engine/base/ranks.hpp"
#include "engine/io/file/plain_file.hpp"
#include "engine/io/hdf5/hdf5_encoding.hpp"

namespace springtide::hdf5 {

// A file whose room is handed out from its end, and never given back. Rank 0 hands it out, and
// alone knows what the file holds. The others write only the rows that it has given them room for.
struct Space {
    PlainFile file;
    const Ranks& ranks;
    Address end = superblock_bytes;

    Address take(std::uint64_t bytes) {
        const Address start = end;
        end += (bytes + 7) / 8 * 8;
        return start;
    }
};

struct Chunking {
    std::uint64_t rows = 256;
    bool compressed = false;
};

class GrowingSeries {
  public:
    GrowingSeries(Space& space, Number number, std::uint64_t columns, Chunking chunking)
        : space_(space), array_{number, 0, columns, chunking.rows, nowhere, chunking.compressed} {}

    [[nodiscard]] std::int64_t rows() const { return std::int64_t(array_.rows); }
    [[nodiscard]] const ChunkedArray& array() const { return array_; }

    // Writes rows where no reader looks yet. Values are of the stored type, or are twice as wide.
    // Of several ranks, only rank 0's count.
    template <class Value>
    void append(const Value* values, std::size_t rows) {
        if (space_.ranks.leads()) append_rows(bytes_of(values, rows * array_.columns), rows);
    }

    // Every rank's rows, in order of rank. It is collective. A row must be a whole one of the
    // series.
    template <class Row>
    void append_from_all(std::span<const Row> rows) {
        append_shares(bytes_of(rows.data(), rows.size()), rows.size());
    }

    template <class Value>
    void push(Value value) {
        append(&value, 1);
    }

    // Brings the index of its chunks up to date, in new room alone. Gives the bytes of that, and of
    // a compressed chunk that is not yet full, since the next commit will write that again.
    std::uint64_t write_index();

    // How far it had got at the last commit, and the way back to there. go_back() writes nothing,
    // and is false for what cannot be a mark; cut_back() then makes the index agree.
    [[nodiscard]] std::vector<std::uint64_t> mark() const;
    [[nodiscard]] bool go_back(std::span<const std::uint64_t> mark);
    void cut_back();
    [[nodiscard]] std::string last_row() const;

    Attributes attributes;
    TextPlaces texts;
    bool shown_if_empty = true;

  private:
    // The index is a B-tree that grows at its right edge alone. A reader may be at any node that
    // has been written, so such a node is copied, and never changed. For the same reason no node
    // leads to its siblings.
    struct Node {
        std::size_t level = 0;
        Address address = nowhere;
        std::uint64_t first_chunk = 0;
        std::vector<Address> children;
        bool written = false;
        std::vector<std::uint64_t> sizes{};  // in a leaf, the bytes of each compressed chunk
    };

    void append_rows(std::string_view bytes, std::uint64_t rows);
    // Gives the rows in the type of `array`. Those that it has to narrow are kept in `singles`.
    static std::string_view as_stored(const ChunkedArray& array, std::string_view bytes,
                                      std::uint64_t rows, std::vector<std::uint32_t>& singles);
    static std::vector<std::string> compressed_chunks(const ChunkedArray& array,
                                                      std::string_view rows);
    void append_shares(std::string_view bytes, std::uint64_t rows);
    // `array` is as rank 0 had it before, and `ends` are the rows at which the ranks' shares end.
    void share_plain(const ChunkedArray& array, std::string_view rows,
                     const std::vector<std::uint64_t>& ends);
    void share_compressed(const ChunkedArray& array, std::string_view rows,
                          const std::vector<std::uint64_t>& ends);
    void write_plain(std::string_view rows);
    void write_compressed(std::string_view rows);
    Address room_for_next_row();
    Address room_for_chunk(std::uint64_t chunk, std::uint64_t bytes);
    void store_chunk(std::uint64_t chunk, std::string_view stored);
    // Its rows, if it is compressed and can be read.
    [[nodiscard]] std::string last_chunk() const;
    void copy_edge_from(std::size_t level);
    void add_child(std::size_t level, Address child, std::uint64_t first_chunk);
    [[nodiscard]] std::size_t node_bytes() const;
    [[nodiscard]] std::string encode(const Node& node) const;

    Space& space_;
    ChunkedArray array_;
    std::vector<Node> edge_;    // the last node of each level, from the leaves up
    std::vector<Node> filled_;  // that are full, and not yet written
    // A compressed chunk cannot grow in place, so the rows of the last are kept until it is full.
    std::string tail_;
    bool tail_is_new_ = false;  // It has rows that no chunk in the file has.
};

}  // namespace springtide::hdf5
