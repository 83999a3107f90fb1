// OBJ, and STL as text.
#include <fmt/format.h>

#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/io/mesh/mesh_formats.hpp"
#include "engine/io/text/fields.hpp"

namespace springtide {
namespace {

double coordinate(const WordReader& words, std::string_view word) {
    if (word.empty()) words.refuse("a vertex needs three numbers.");
    const double value = parse_number(word, true).value_or(NAN);
    if (std::abs(value) < largest_coordinate) return value;
    words.refuse(fmt::format("{} in this vertex is not a finite number.", excerpt(word)));
}

// The corners on the rest of the line, from 0. A negative index counts back from the vertices so
// far.
void read_face(WordReader& words, double so_far, double total, std::vector<std::uint32_t>& face) {
    face.clear();
    for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
        const double given = parse_number(word.substr(0, word.find('/'))).value_or(NAN);
        if (given != std::floor(given))
            words.refuse(fmt::format("{} is not a vertex's number.", excerpt(word)));
        const double index = given < 0 ? so_far + given + 1 : given;
        if (index < 1 || index > total) {
            words.refuse(fmt::format("vertex {} is out of range: there are {}, from 1.", given,
                                     given < 0 ? so_far : total));
        }
        face.push_back(std::uint32_t(index) - 1);
    }
}

}  // namespace

std::string_view WordReader::next() {
    const auto ends_line = [&](std::size_t at) { return rest_[at] == '\n' || rest_[at] == '\r'; };
    const auto blank = [&](std::size_t at) { return std::uint8_t(rest_[at]) <= ' '; };
    while (true) {
        std::size_t begin = 0;
        while (begin < rest_.size() && blank(begin) && !ends_line(begin)) ++begin;
        std::size_t end = begin;
        while (end < rest_.size() && !blank(end)) ++end;
        const std::string_view word = rest_.substr(begin, end - begin);
        if (word.starts_with('#')) return {};
        rest_.remove_prefix(end);
        if (!word.ends_with('\\') || rest_.empty() || !ends_line(0)) return word;
        next_line();
        if (word.size() > 1) return word.substr(0, word.size() - 1);
    }
}

std::string_view WordReader::next_anywhere() {
    std::string_view word = next();
    while (word.empty() && next_line()) word = next();
    return word;
}

bool WordReader::next_line() {
    while (!rest_.empty() && rest_[0] != '\n' && rest_[0] != '\r') rest_.remove_prefix(1);
    if (rest_.empty()) return false;
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    ++line_;
    return true;
}

std::string WordReader::place() const { return fmt::format("{}:{}", file_, line_); }

void WordReader::refuse(const std::string& cause) const { throw InputError(place(), cause); }

void refuse_as_faceless(const std::string& file) {
    throw InputError(file, "it has no faces. A cloud of points needs a surface made of it first.");
}

// Vertices and then faces, which a file may have in any order.
Triangles parse_obj(std::string_view text, const std::string& file) {
    Triangles mesh;
    WordReader vertices(text, file);
    do {
        if (vertices.next() != "v") continue;
        for (double& value : mesh.points.emplace_back())
            value = coordinate(vertices, vertices.next());
    } while (vertices.next_line());

    const auto total = double(mesh.points.size());
    double so_far = 0;
    std::vector<std::uint32_t> face;
    WordReader faces(text, file);
    do {
        const std::string_view kind = faces.next();
        if (kind == "v") ++so_far;
        if (kind != "f") continue;
        read_face(faces, so_far, total, face);
        if (const std::string cause = add_face(mesh, face); !cause.empty()) faces.refuse(cause);
    } while (faces.next_line());
    if (mesh.corners.empty()) refuse_as_faceless(file);
    return mesh;
}

Triangles parse_text_stl(std::string_view lower_case_text, const std::string& file) {
    WordReader words(lower_case_text, file);
    if (!words.next_anywhere().starts_with("solid"))
        throw InputError(file, "it is not an STL file.");
    if (lower_case_text.find("endsolid", lower_case_text.rfind("endloop") + 1) ==
        std::string_view::npos)
        throw InputError(file, "it is cut short: it does not end with \"endsolid\".");
    const auto expect = [&](std::string_view wanted) {
        if (const std::string_view word = words.next_anywhere(); word != wanted)
            words.refuse(
                fmt::format("this facet needs \"{}\" here, not {}.", wanted, excerpt(word)));
    };
    Triangles mesh;
    // A solid's name may be any words, so a facet is known by its first two.
    std::string_view before;
    for (std::string_view word; !(word = words.next_anywhere()).empty(); before = word) {
        if (word == "endloop") words.refuse("this facet does not start with \"facet normal\".");
        if (before != "facet" || word != "normal") continue;
        for (int k = 0; k < 4 && word != "outer"; ++k) word = words.next_anywhere();
        expect("loop");
        for (std::uint32_t& corner : mesh.corners.emplace_back()) {
            expect("vertex");
            corner = std::uint32_t(mesh.points.size());
            for (double& value : mesh.points.emplace_back())
                value = coordinate(words, words.next_anywhere());
        }
        expect("endloop");
    }
    return mesh;
}

}  // namespace springtide
