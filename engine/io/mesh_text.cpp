// OBJ, and STL as text.
#include <fmt/core.h>

#include <cmath>

#include "engine/io/fields.hpp"
#include "engine/io/mesh_formats.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

float coordinate(const WordReader& words, std::string_view word) {
    if (word.empty()) words.refuse("a vertex needs three numbers.");
    const double value = parse_number(word, true).value_or(NAN);
    if (std::abs(value) < largest_coordinate) return float(value);
    words.refuse(fmt::format("{} in this vertex is not a finite number.", excerpt(word)));
}

// A negative index counts back from the vertices so far.
void read_face(WordReader& words, double so_far, Polygons& mesh) {
    const auto total = double(mesh.points.size());
    std::size_t size = 0;
    for (std::string_view word = words.next(); !word.empty(); word = words.next(), ++size) {
        const double given = parse_number(word.substr(0, word.find('/'))).value_or(NAN);
        if (given != std::floor(given))
            words.refuse(fmt::format("{} is not a vertex's number.", excerpt(word)));
        const double index = given < 0 ? so_far + given : given - 1;
        if (index < 0 || index >= total) {
            words.refuse(fmt::format("vertex {} is out of range: there are {}, from 1.", given,
                                     given < 0 ? so_far : total));
        }
        mesh.corners.push_back(std::uint32_t(index));
    }
    mesh.end_face(size);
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

void WordReader::refuse(const std::string& cause) const {
    throw InputError(fmt::format("{}:{}", file_, line_), cause);
}

// The vertices are read first, since a face may come before them.
Polygons parse_obj(std::string_view text, const std::string& file) {
    Polygons mesh;
    for (const bool faces : {false, true}) {
        WordReader words(text, file);
        double so_far = 0;
        do {
            const std::string_view kind = words.next();
            if (kind == "v") ++so_far;
            if (kind == "f" && faces) read_face(words, so_far, mesh);
            if (kind != "v" || faces) continue;
            for (float& value : mesh.points.emplace_back()) value = coordinate(words, words.next());
        } while (words.next_line());
    }
    return mesh;
}

Polygons parse_stl_text(std::string_view lower_case_text, const std::string& file) {
    WordReader words(lower_case_text, file);
    if (!words.next_anywhere().starts_with("solid"))
        throw InputError(file, "it is not an STL file.");
    if (lower_case_text.find("endsolid", lower_case_text.rfind("vertex") + 1) ==
        std::string_view::npos)
        throw InputError(file, "it is cut short: it does not end with \"endsolid\".");
    const auto expect = [&](std::string_view wanted) {
        if (const std::string_view word = words.next_anywhere(); word != wanted)
            words.refuse(
                fmt::format("this facet needs \"{}\" here, not {}.", wanted, excerpt(word)));
    };
    Polygons mesh;
    // A solid's name may be any words, so a facet is known by its first two.
    std::string_view before;
    for (std::string_view word; !(word = words.next_anywhere()).empty(); before = word) {
        if (word == "endloop") words.refuse("this facet does not start with \"facet normal\".");
        if (before != "facet" || word != "normal") continue;
        for (int k = 0; k < 4 && word != "outer"; ++k) word = words.next_anywhere();
        expect("loop");
        for (int corner = 0; corner < 3; ++corner) {
            expect("vertex");
            mesh.corners.push_back(std::uint32_t(mesh.points.size()));
            for (float& value : mesh.points.emplace_back())
                value = coordinate(words, words.next_anywhere());
        }
        expect("endloop");
        mesh.end_face(3);
    }
    return mesh;
}

}  // namespace springtide
