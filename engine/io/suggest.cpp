#include "engine/io/suggest.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace springtide {
namespace {

int lower(char letter) { return std::tolower(static_cast<unsigned char>(letter)); }

// Levenshtein's distance, without regard to case.
std::size_t edits_between(std::string_view a, std::string_view b) {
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

}  // namespace

bool same_ignoring_case(std::string_view a, std::string_view b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](char x, char y) { return lower(x) == lower(y); });
}

std::string suggest(std::string_view word, const Words& known) {
    if (known.empty()) return " There is none.";
    const std::string_view nearest = *std::min_element(
        known.begin(), known.end(),
        [&](auto a, auto b) { return edits_between(word, a) < edits_between(word, b); });
    std::string guess = fmt::format(" Did you mean \"{}\"?", nearest);
    if (edits_between(word, nearest) <= nearest.size() / 3) return guess;
    return fmt::format("{} The choices are {}.", guess, fmt::join(known, ", "));
}

}  // namespace springtide
