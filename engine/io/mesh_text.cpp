#include "engine/io/mesh_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/io/fields.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

class WordReader {
  public:
    WordReader(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

    // Empty at the end of a line. One that ends in a backslash goes on in the next.
    std::string_view next() {
        while (true) {
            std::size_t begin = 0;
            while (begin < rest_.size() && (rest_[begin] == ' ' || rest_[begin] == '\t')) ++begin;
            std::size_t end = begin;
            while (end < rest_.size() && std::uint8_t(rest_[end]) > ' ') ++end;
            std::string_view word = rest_.substr(begin, end - begin);
            rest_.remove_prefix(end);
            if (word.starts_with('#')) return {};
            if (!word.ends_with('\\') || rest_.find_first_of("\r\n") != 0) return word;
            next_line();
            if (word.size() > 1) return word.substr(0, word.size() - 1);
        }
    }

    // The same, from whichever line has one.
    std::string_view next_anywhere() {
        std::string_view word = next();
        while (word.empty() && next_line()) word = next();
        return word;
    }

    bool next_line() {
        while (!rest_.empty() && rest_[0] != '\n' && rest_[0] != '\r') rest_.remove_prefix(1);
        if (rest_.empty()) return false;
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
        ++line_;
        return true;
    }

    [[nodiscard]] double coordinate(std::string_view word) const {
        if (word.empty()) refuse("a vertex needs three numbers.");
        const double value = parse_number(word, true).value_or(NAN);
        if (std::abs(value) < 1e38) return value;
        refuse(fmt::format("{} in this vertex is not a finite number.", excerpt(word)));
    }

    [[noreturn]] void refuse(const std::string& cause) const {
        throw InputError(fmt::format("{}:{}", file_, line_), cause);
    }

  private:
    std::string_view rest_;
    const std::string& file_;
    std::size_t line_ = 1;
};

}  // namespace

std::string plain_obj(std::string_view text, const std::string& file) {
    std::string plain;
    const auto end = std::back_inserter(plain);
    double total = 0;
    for (WordReader words(text, file);;) {
        if (words.next() == "v") {
            ++total;
            plain += 'v';
            for (int axis = 0; axis < 3; ++axis)
                fmt::format_to(end, " {}", words.coordinate(words.next()));
            plain += '\n';
        }
        if (!words.next_line()) break;
    }
    const std::size_t vertex_bytes = plain.size();

    double so_far = 0;  // A negative index counts back from here.
    for (WordReader words(text, file);;) {
        const std::string_view kind = words.next();
        if (kind == "v") ++so_far;
        if (kind == "f") {
            plain += 'f';
            for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
                const double given = parse_number(word.substr(0, word.find('/'))).value_or(NAN);
                if (given != std::floor(given))
                    words.refuse(fmt::format("{} is not a vertex's number.", excerpt(word)));
                const double index = given < 0 ? so_far + 1 + given : given;
                if (index < 1 || index > total) {
                    words.refuse(fmt::format("vertex {} is out of range: there are {}, from 1.",
                                             given, given < 0 ? so_far : total));
                }
                fmt::format_to(end, " {}", std::size_t(index));
            }
            if (plain.back() == 'f') words.refuse("this face has no corners.");
            plain += '\n';
        }
        if (!words.next_line()) break;
    }
    if (plain.size() == vertex_bytes) throw InputError(file, "it has no faces.");
    return plain;
}

void check_stl_text(std::string_view text, const std::string& file) {
    WordReader words(text, file);
    for (std::string_view word = words.next_anywhere(); !word.empty();) {
        // A solid's name may be any words.
        const bool outer = word == "outer";
        word = words.next_anywhere();
        if (!outer || word != "loop") continue;
        for (int corner = 0; corner < 3; ++corner) {
            if (words.next_anywhere() != "vertex") words.refuse("a facet needs three vertices.");
            for (int axis = 0; axis < 3; ++axis)
                static_cast<void>(words.coordinate(words.next_anywhere()));
        }
        if (word = words.next_anywhere(); word != "endloop")
            words.refuse(fmt::format("a facet needs \"endloop\" after three vertices, not {}.",
                                     excerpt(word)));
    }
}

}  // namespace springtide
