// PLY: a header that lists elements and their properties, and then the values, as text or binary.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engine/io/fields.hpp"
#include "engine/io/mesh_formats.hpp"
#include "engine/io/suggest.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

struct Type {
    std::string_view name, alias;
    unsigned bytes;
    enum { natural, whole, real } kind;
};

constexpr std::array<Type, 10> types{{{"char", "int8", 1, Type::whole},
                                      {"uchar", "uint8", 1, Type::natural},
                                      {"short", "int16", 2, Type::whole},
                                      {"ushort", "uint16", 2, Type::natural},
                                      {"int", "int32", 4, Type::whole},
                                      {"uint", "uint32", 4, Type::natural},
                                      {"int64", "int64", 8, Type::whole},
                                      {"uint64", "uint64", 8, Type::natural},
                                      {"float", "float32", 4, Type::real},
                                      {"double", "float64", 8, Type::real}}};

struct Property {
    const Type* length;  // null unless it is a list
    const Type* value;
    std::string_view name;
};

struct Element {
    std::string_view name;
    std::size_t count;
    std::vector<Property> properties;
};

class PlyReader {
  public:
    PlyReader(std::string_view bytes, const std::string& file) : words_(bytes, file), file_(file) {}

    Polygons read() {
        const std::vector<Element> elements = read_header();
        for (const Element& element : elements) {
            if (element.name == "vertex") vertices_ += double(element.count);
        }
        data_ = words_.rest();
        for (const Element& element : elements) {
            element_ = &element;
            for (index_ = 0; index_ < element.count; ++index_) read_entry(element);
        }
        return std::move(mesh_);
    }

  private:
    const Type* type_named(std::string_view word) const {
        for (const Type& type : types) {
            if (word == type.name || word == type.alias) return &type;
        }
        words_.refuse(fmt::format("{} is not a type of number.", excerpt(word)));
    }

    void read_format() {
        const std::string_view format = words_.next();
        big_endian_ = format == "binary_big_endian";
        binary_ = big_endian_ || format == "binary_little_endian";
        if (!binary_ && format != "ascii")
            words_.refuse(fmt::format("{} is not a format of PLY.", excerpt(format)));
    }

    std::vector<Element> read_header() {
        if (!same_ignoring_case(words_.next_anywhere(), "ply"))
            throw InputError(file_, "it is not a PLY file.");
        std::vector<Element> elements;
        for (std::string_view word; word != "end_header";) {
            if (!words_.next_line())
                throw InputError(file_, "it is cut short: it has no \"end_header\".");
            word = words_.next();
            if (word == "format") {
                read_format();
            } else if (word == "element") {
                const std::string_view name = words_.next();
                const double count = parse_number(words_.next()).value_or(-1);
                if (!(count >= 0 && count < 1e15)) words_.refuse("this element needs a count.");
                elements.push_back({name, std::size_t(count), {}});
            } else if (word == "property") {
                if (elements.empty()) words_.refuse("this property belongs to no element.");
                const std::string_view first = words_.next();
                const Type* length = first == "list" ? type_named(words_.next()) : nullptr;
                const Type* value = type_named(length != nullptr ? words_.next() : first);
                elements.back().properties.push_back({length, value, words_.next()});
            }
        }
        words_.next_line();
        for (const Element& element : elements) check(element);
        return elements;
    }

    void check(const Element& element) const {
        if (element.count > 0 && element.properties.empty())
            throw InputError(file_, fmt::format("{} has no properties.", excerpt(element.name)));
        for (const char* axis : {"x", "y", "z"}) {
            if (element.name == "vertex" &&
                std::ranges::find(element.properties, axis, &Property::name) ==
                    element.properties.end())
                throw InputError(file_, fmt::format("its vertices have no property {}.", axis));
        }
    }

    [[noreturn]] void refuse(const std::string& cause) const {
        if (!binary_) words_.refuse(cause);
        throw InputError(fmt::format("{}, {} {}", file_, excerpt(element_->name), index_), cause);
    }

    [[noreturn]] void refuse_as_short() const {
        refuse(
            fmt::format("it is cut short: its header counts {} of {}, but they are not all there.",
                        element_->count, excerpt(element_->name)));
    }

    double next_binary(const Type& type) {
        if (data_.size() < type.bytes) refuse_as_short();
        std::uint64_t bits = 0;
        for (unsigned k = 0; k < type.bytes; ++k)
            bits = bits << 8U | std::uint8_t(data_[big_endian_ ? k : type.bytes - 1 - k]);
        data_.remove_prefix(type.bytes);
        if (type.kind == Type::natural) return double(bits);
        const unsigned spare = 64 - 8 * type.bytes;
        if (type.kind == Type::whole) return double(std::int64_t(bits << spare) >> spare);
        return spare == 0 ? std::bit_cast<double>(bits) : std::bit_cast<float>(std::uint32_t(bits));
    }

    // As text, an entry has a line of its own.
    double next(const Type& type) {
        if (binary_) return next_binary(type);
        const std::string_view word = line_begun_ ? words_.next() : words_.next_anywhere();
        line_begun_ = true;
        if (word.empty()) refuse_as_short();
        if (const std::optional<double> value = parse_number(word, true)) return *value;
        refuse(fmt::format("{} is not a number.", excerpt(word)));
    }

    void read_entry(const Element& element) {
        const bool vertex = element.name == "vertex";
        if (vertex) mesh_.points.emplace_back();
        for (const Property& property : element.properties) {
            if (property.length != nullptr) {
                read_list(element, property);
                continue;
            }
            const double value = next(*property.value);
            const std::size_t axis = std::string_view("xyz").find(property.name);
            if (!vertex || property.name.size() != 1 || axis > 2) continue;
            if (!(std::abs(value) < largest_coordinate))
                refuse(fmt::format("a corner has {} = {:g}, which is not finite.", property.name,
                                   value));
            mesh_.points.back()[axis] = float(value);
        }
        if (std::exchange(line_begun_, false)) words_.next_line();
    }

    void read_list(const Element& element, const Property& property) {
        const double length = next(*property.length);
        if (!(length >= 0 && length < 1e15))
            refuse(fmt::format("a list cannot have {} entries.", length));
        list_.clear();
        while (double(list_.size()) < length) list_.push_back(next(*property.value));
        if (!property.name.starts_with("vertex_ind")) return;
        if (element.name == "face") {
            for (const double index : list_) add_corner(index);
            mesh_.end_face(list_.size());
        }
        // A strip ends at -1, and its triangles turn each way in turn.
        for (std::size_t k = 0, start = 0; element.name == "tristrips" && k < list_.size(); ++k) {
            if (list_[k] == -1) start = k + 1;
            if (k < start + 2) continue;
            const std::size_t odd = (k - start) % 2;
            for (const std::size_t at : {k - 2 + odd, k - 1 - odd, k}) add_corner(list_[at]);
            mesh_.end_face(3);
        }
    }

    void add_corner(double index) {
        if (!(index >= 0 && index < std::min(vertices_, 4e9) && index == std::floor(index)))
            refuse(
                fmt::format("a face uses vertex {}, but there are {}, from 0.", index, vertices_));
        mesh_.corners.push_back(std::uint32_t(index));
    }

    WordReader words_;
    const std::string& file_;
    bool binary_ = false;
    bool big_endian_ = false;
    bool line_begun_ = false;
    std::string_view data_;  // what is left of binary values
    double vertices_ = 0;
    const Element* element_ = nullptr;
    std::size_t index_ = 0;
    std::vector<double> list_;
    Polygons mesh_;
};

}  // namespace

Polygons parse_ply(std::string_view bytes, const std::string& file) {
    return PlyReader(bytes, file).read();
}

}  // namespace springtide
