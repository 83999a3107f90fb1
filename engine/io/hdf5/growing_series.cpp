#include "engine/io/hdf5/growing_series.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "engine/base/in_parallel.hpp"
#include "engine/io/hdf5/chunk_filter.hpp"

namespace springtide::hdf5 {
namespace {

// The format's own, for a file whose superblock names no other.
constexpr std::size_t node_width = 64;
// Its level, its count of children and its siblings.
constexpr std::size_t node_head_bytes = 24;

}  // namespace

std::string_view GrowingSeries::as_stored(const ChunkedArray& array, std::string_view bytes,
                                          std::uint64_t rows, std::vector<std::uint32_t>& singles) {
    if (bytes.size() == rows * array.row_bytes()) return bytes;
    if (size_of(array.number) != 4 || bytes.size() != 2 * rows * array.row_bytes())
        throw std::logic_error("values are not of their series' type");
    singles.resize(bytes.size() / 8);
    if (array.number == Number::f32) {
        const auto* values = reinterpret_cast<const double*>(bytes.data());
        for (std::size_t k = 0; k < singles.size(); ++k)
            singles[k] = std::bit_cast<std::uint32_t>(float(values[k]));
    } else {
        const auto* values = reinterpret_cast<const std::uint64_t*>(bytes.data());
        std::uint64_t bits = 0;
        for (std::size_t k = 0; k < singles.size(); ++k) {
            singles[k] = std::uint32_t(values[k]);
            bits |= values[k];
        }
        if (bits >> 32U != 0)
            throw std::system_error(std::make_error_code(std::errc::value_too_large));
    }
    return bytes_of(singles.data(), singles.size());
}

void GrowingSeries::append_rows(std::string_view bytes, std::uint64_t rows) {
    if (rows == 0) return;
    const std::uint64_t given_row = bytes.size() / rows;
    // In pieces, so that narrowing needs little memory. Those to compress are shared among threads.
    const std::uint64_t piece_rows = array_.chunk_rows * (array_.compressed ? 64 : 1);
    std::vector<std::uint32_t> singles;
    while (!bytes.empty()) {
        std::string_view piece =
            bytes.substr(0, (piece_rows - array_.rows % array_.chunk_rows) * given_row);
        bytes.remove_prefix(piece.size());
        piece = as_stored(array_, piece, piece.size() / given_row, singles);
        array_.compressed ? write_compressed(piece) : write_plain(piece);
        array_.rows += piece.size() / array_.row_bytes();
    }
}

// The rest of its chunk follows it.
Address GrowingSeries::room_for_next_row() {
    const std::uint64_t used = array_.rows % array_.chunk_rows;
    if (used == 0) {
        add_child(0, space_.take(array_.chunk_rows * array_.row_bytes()),
                  array_.rows / array_.chunk_rows);
        array_.index = edge_.back().address;
    }
    return edge_[0].children.back() + used * array_.row_bytes();
}

// The rows must fit in the last chunk, or in a new one.
void GrowingSeries::write_plain(std::string_view rows) {
    space_.file.write(room_for_next_row(), rows);
}

// Of as many as the rows fill.
std::vector<std::string> GrowingSeries::compressed_chunks(const ChunkedArray& array,
                                                          std::string_view rows) {
    const std::size_t chunk_bytes = array.chunk_rows * array.row_bytes();
    std::vector<std::string> chunks(rows.size() / chunk_bytes);
    const auto compress = [&](std::size_t begin, std::size_t end) {
        for (std::size_t k = begin; k < end; ++k)
            chunks[k] = compressed_chunk(array, rows.substr(k * chunk_bytes, chunk_bytes));
    };
    in_ranges(chunks.size(), compress, 1);
    return chunks;
}

void GrowingSeries::write_compressed(std::string_view rows) {
    tail_ += rows;
    const std::vector<std::string> chunks = compressed_chunks(array_, tail_);
    for (std::size_t k = 0; k < chunks.size(); ++k)
        store_chunk(array_.rows / array_.chunk_rows + k, chunks[k]);
    tail_.erase(0, chunks.size() * array_.chunk_rows * array_.row_bytes());
    tail_is_new_ = !tail_.empty();
}

// It is the next chunk, or takes the place of the last. That stays in the file, for its readers.
Address GrowingSeries::room_for_chunk(std::uint64_t chunk, std::uint64_t bytes) {
    const Address address = space_.take(bytes);
    if (!edge_.empty() && chunk < edge_[0].first_chunk + edge_[0].children.size()) {
        copy_edge_from(0);
        edge_[0].children.back() = address;
        edge_[0].sizes.back() = bytes;
    } else {
        add_child(0, address, chunk);
        edge_[0].sizes.push_back(bytes);
    }
    array_.index = edge_.back().address;
    return address;
}

void GrowingSeries::store_chunk(std::uint64_t chunk, std::string_view stored) {
    space_.file.write(room_for_chunk(chunk, stored.size()), stored);
}

void GrowingSeries::copy_edge_from(std::size_t level) {
    for (Address below = nowhere; level < edge_.size(); below = edge_[level++].address) {
        Node& node = edge_[level];
        if (std::exchange(node.written, false)) node.address = space_.take(node_bytes());
        if (below != nowhere) node.children.back() = below;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): it goes up one level of the tree at a time.
void GrowingSeries::add_child(std::size_t level, Address child, std::uint64_t first_chunk) {
    if (level == edge_.size()) edge_.push_back({level, space_.take(node_bytes()), 0, {}, false});
    if (edge_[level].children.size() == node_width) {
        const Address left = edge_[level].address;
        const Address sibling = space_.take(node_bytes());
        if (!edge_[level].written) filled_.push_back(std::move(edge_[level]));
        edge_[level] = {level, sibling, first_chunk, {}, false};
        if (level + 1 == edge_.size()) add_child(level + 1, left, 0);
        add_child(level + 1, sibling, first_chunk);
    }
    copy_edge_from(level);
    edge_[level].children.push_back(child);
}

std::size_t GrowingSeries::node_bytes() const {
    const std::size_t key = 8 * (array_.rank() + 2);
    return node_head_bytes + node_width * (key + sizeof(Address)) + key;
}

std::string GrowingSeries::encode(const Node& node) const {
    std::string bytes = "TREE";
    put<std::uint8_t>(bytes, 1, node.level);
    put<std::uint16_t>(bytes, node.children.size());
    put<Address>(bytes, nowhere, nowhere);
    std::uint64_t chunks_a_child = 1;
    for (std::size_t level = 0; level < node.level; ++level) chunks_a_child *= node_width;
    for (std::size_t k = 0; k <= node_width; ++k) {
        put<std::uint32_t>(
            bytes, k < node.sizes.size() ? node.sizes[k] : array_.chunk_rows * array_.row_bytes(),
            0);
        put<std::uint64_t>(bytes, (node.first_chunk + k * chunks_a_child) * array_.chunk_rows);
        bytes.append(8 * array_.rank(), '\0');
        if (k < node_width) put<Address>(bytes, k < node.children.size() ? node.children[k] : 0);
    }
    return bytes;
}

std::uint64_t GrowingSeries::write_index() {
    std::uint64_t bytes = 0;
    if (std::exchange(tail_is_new_, false)) {
        store_chunk(array_.rows / array_.chunk_rows, compressed_chunk(array_, tail_));
        bytes = edge_[0].sizes.back();
    }
    for (std::vector<Node>* nodes : {&filled_, &edge_}) {
        for (Node& node : *nodes) {
            if (std::exchange(node.written, true)) continue;
            space_.file.write(node.address, encode(node));
            bytes += node_bytes();
        }
    }
    filled_.clear();
    return bytes;
}

std::vector<std::uint64_t> GrowingSeries::mark() const {
    std::vector<std::uint64_t> words{std::uint64_t(array_.number), array_.chunk_rows, array_.rows};
    for (const Node& node : edge_) {
        words.insert(words.end(), {node.address, nowhere, node.first_chunk, node.children.size()});
        words.insert(words.end(), node.children.begin(), node.children.end());
        words.insert(words.end(), node.sizes.begin(), node.sizes.end());
    }
    return words;
}

bool GrowingSeries::go_back(std::span<const std::uint64_t> mark) {
    if (mark.size() < 3 || mark[0] > std::uint64_t(Number::f64) || mark[1] == 0) return false;
    array_ = {Number(mark[0]), mark[2], array_.columns, mark[1], nowhere, array_.compressed};
    edge_.clear();
    for (auto word = mark.begin() + 3; word != mark.end();) {
        const auto left = std::size_t(mark.end() - word);
        const std::size_t lists = array_.compressed && edge_.empty() ? 2 : 1;
        if (left < 5 || word[3] == 0 || word[3] > std::min(node_width, (left - 4) / lists))
            return false;
        const auto middle = word + 4 + std::ptrdiff_t(word[3]);
        const auto end = word + 4 + std::ptrdiff_t(lists * word[3]);
        edge_.push_back({edge_.size(), word[0], word[2], {word + 4, middle}, true, {middle, end}});
        array_.index = word[0];
        word = end;
    }
    if (edge_.empty() != (array_.rows == 0)) return false;
    // A chunk that cannot be read leaves the tail empty, and last_row() then shows the damage.
    tail_ = last_chunk().substr(0, array_.rows % array_.chunk_rows * array_.row_bytes());
    return true;
}

std::string GrowingSeries::last_chunk() const {
    if (!array_.compressed || array_.rows == 0) return {};
    const Node& leaf = edge_[0];
    return expanded_chunk(array_, space_.file.read(leaf.children.back(), leaf.sizes.back()))
        .value_or("");
}

// Version 0.1.0 added to nodes in place, so those of its runs may count later chunks.
void GrowingSeries::cut_back() {
    for (const Node& node : edge_)
        space_.file.write(node.address, encode(node).substr(0, node_head_bytes));
}

std::string GrowingSeries::last_row() const {
    if (array_.rows == 0) return {};
    const std::uint64_t row = (array_.rows - 1) % array_.chunk_rows;
    if (array_.compressed) {
        const std::string chunk = last_chunk();
        return chunk.empty() ? "" : chunk.substr(row * array_.row_bytes(), array_.row_bytes());
    }
    return space_.file.read(edge_[0].children.back() + row * array_.row_bytes(),
                            array_.row_bytes());
}

}  // namespace springtide::hdf5
