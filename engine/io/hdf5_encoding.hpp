// The records of the HDF5 file format that a growing file writes for itself. They are the oldest
// versions, which every reader knows, with addresses and lengths of eight bytes.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace springtide::hdf5 {

static_assert(std::endian::native == std::endian::little);

using Address = std::uint64_t;
constexpr Address nowhere = ~Address{0};

enum class Number : std::uint8_t { u8, u32, i64, f32, f64 };
std::size_t size_of(Number number);

// Appends each value as a little-endian `Field`.
template <class Field, class... Values>
void put(std::string& bytes, Values... values) {
    for (const Field field : {Field(values)...})
        bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
}

// A string of fixed length. Other text is UTF-8, and lies in a heap.
struct Ascii {
    std::string text;
};
using Attribute = std::variant<std::int64_t, double, std::string, Ascii, std::vector<std::int64_t>>;
using Attributes = std::map<std::string, Attribute>;

// The texts that have been put in global heaps.
class Texts {
  public:
    // A heap for those that are new, to be written at `address`; empty if none is.
    std::string heap_for(const std::vector<const std::string*>& texts, Address address);
    [[nodiscard]] const std::string& reference_to(const std::string& text) const {
        return references_.at(text);
    }

  private:
    std::map<std::string, std::string> references_;
};

struct Link {
    std::string name;
    Address header;
};

struct ChunkedArray {
    Number number;
    std::uint64_t rows;
    std::uint64_t columns;  // With one, it has one dimension.
    std::uint64_t chunk_rows;
    Address index;  // the root of the B-tree of its chunks

    [[nodiscard]] std::size_t rank() const { return columns == 1 ? 1 : 2; }
    [[nodiscard]] std::uint64_t row_bytes() const { return columns * size_of(number); }
};

std::string group_header(const std::vector<Link>& links, const Attributes& attributes,
                         const Texts& texts);
std::string dataset_header(const ChunkedArray& array, const Attributes& attributes,
                           const Texts& texts);

// It starts the file, and says where the root group's header is and where the file ends.
constexpr std::size_t superblock_bytes = 96;
constexpr std::size_t place_of_root = 64;
std::string superblock(Address root, Address end);

}  // namespace springtide::hdf5
