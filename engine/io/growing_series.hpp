// A dataset of a growing file: [rows] with one column, and [rows, columns] otherwise.
#pragma once

#include <span>

#include "engine/io/hdf5_encoding.hpp"
#include "engine/io/plain_file.hpp"

namespace springtide::hdf5 {

// A file whose room is handed out from its end, and never given back.
struct Space {
    PlainFile file;
    Address end = superblock_bytes;

    Address take(std::uint64_t bytes) {
        const Address start = end;
        end += (bytes + 7) / 8 * 8;
        return start;
    }
};

class GrowingSeries {
  public:
    GrowingSeries(Space& space, Number number, std::uint64_t columns, std::uint64_t chunk_rows)
        : space_(space), array_{number, 0, columns, chunk_rows, nowhere} {}

    [[nodiscard]] std::int64_t rows() const { return std::int64_t(array_.rows); }
    [[nodiscard]] const ChunkedArray& array() const { return array_; }

    // Writes rows where no reader looks yet. Values are of the stored type, or are doubles.
    template <class Value>
    void append(const Value* values, std::size_t rows) {
        append_rows(bytes_of(values, rows * array_.columns), rows);
    }

    template <class Value>
    void push(Value value) {
        append(&value, 1);
    }

    // The two steps that bring the index of its chunks up to date. The first writes only to new
    // room.
    void write_new_nodes();
    void extend_old_nodes();

    // How far it had got at the last commit, and the way back to there. go_back() writes nothing,
    // and is false for what cannot be a mark; cut_back() then makes the index agree.
    [[nodiscard]] std::vector<std::uint64_t> mark() const;
    [[nodiscard]] bool go_back(std::span<const std::uint64_t> mark);
    void cut_back();
    [[nodiscard]] std::string last_row() const;

    Attributes attributes;
    bool shown_if_empty = true;

  private:
    // The index is a B-tree that grows at its right edge alone. A full node is never split, but
    // gets a sibling, so no entry ever moves.
    struct Node {
        std::size_t level = 0;
        Address address = nowhere;
        Address left = nowhere;
        Address right = nowhere;
        std::uint64_t first_chunk = 0;
        std::vector<Address> children;
        std::size_t written = 0;  // of the children
    };

    void append_rows(std::string_view bytes, std::uint64_t rows);
    void add_chunk();
    void add_child(std::size_t level, Address child, std::uint64_t first_chunk);
    [[nodiscard]] std::size_t node_bytes() const;
    [[nodiscard]] std::string encode(const Node& node) const;

    Space& space_;
    ChunkedArray array_;
    std::vector<Node> edge_;    // the last node of each level, from the leaves up
    std::vector<Node> filled_;  // since the last commit
};

}  // namespace springtide::hdf5
