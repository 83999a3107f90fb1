#include "engine/io/text/suggest.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace springtide {
namespace {

int lower(char letter) { return std::tolower(static_cast<unsigned char>(letter)); }

bool same_letter(char a, char b) { return lower(a) == lower(b); }

constexpr std::size_t longest_word = 100;
constexpr std::size_t most_choices = 40;

// Levenshtein's distance, without regard to case.
std::size_t edits_between(std::string_view a, std::string_view b) {
    if (std::max(a.size(), b.size()) > longest_word) return std::max(a.size(), b.size());
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t k = 1; k <= b.size(); ++k) {
            const std::size_t changed = diagonal + (lower(letter) == lower(b[k - 1]) ? 0 : 1);
            diagonal = row[k];
            row[k] = std::min({changed, row[k] + 1, row[k - 1] + 1});
        }
    }
    return row.back();
}

std::string_view nearest_of(std::string_view word, const Words& known) {
    return *std::min_element(known.begin(), known.end(), [&](auto a, auto b) {
        return edits_between(word, a) < edits_between(word, b);
    });
}

}  // namespace

std::string in_lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        letter = letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    return lower;
}

bool same_ignoring_case(std::string_view a, std::string_view b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_letter);
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
    return std::search(text.begin(), text.end(), part.begin(), part.end(), same_letter) !=
           text.end();
}

std::optional<std::string_view> close_word(std::string_view word, const Words& known) {
    if (known.empty()) return std::nullopt;
    const std::string_view nearest = nearest_of(word, known);
    if (edits_between(word, nearest) > std::max<std::size_t>(1, nearest.size() / 3))
        return std::nullopt;
    return nearest;
}

std::string suggest(std::string_view word, const Words& known) {
    if (known.empty()) return " There is none.";
    const std::string_view nearest = nearest_of(word, known);
    const std::size_t edits = edits_between(word, nearest);
    std::string guess = fmt::format(" Did you mean \"{}\"?", nearest);
    if (edits <= nearest.size() / 3) return guess;
    const std::size_t longer = std::max(word.size(), nearest.size());
    if (edits > std::max<std::size_t>(longer < 3 ? 1 : 2, longer / 2)) guess.clear();
    if (known.size() > most_choices) return guess;
    return fmt::format("{} The choices are {}.", guess, fmt::join(known, ", "));
}

}  // namespace springtide
