#include "engine/io/text/readable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace springtide {

std::string with_commas(std::uint64_t number) {
    std::string digits = std::to_string(number);
    for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
    return digits;
}

std::string in_bytes(std::size_t bytes) {
    const auto size = double(bytes);
    if (size < 999.5e3) return fmt::format("{:.3g} kB", size / 1e3);
    if (size < 999.5e6) return fmt::format("{:.3g} MB", size / 1e6);
    return size < 999.5e9 ? fmt::format("{:.3g} GB", size / 1e9)
                          : fmt::format("{:.3g} TB", size / 1e12);
}

std::string four_digits(double value) {
    return std::abs(value) >= 9999 && std::abs(value) < 1e9 ? fmt::format("{:.0f}", value)
                                                            : fmt::format("{:.4g}", value);
}

std::string in_percent(double share) {
    return std::isfinite(share) ? fmt::format("{:.2f}%", 100 * share) : "-";
}

std::string text_table(const TextRows& rows) {
    const std::size_t columns = rows.front().size();
    std::vector<std::size_t> widths(columns);
    for (const auto& row : rows) {
        for (std::size_t k = 0; k < row.size() - (row.size() < columns ? 1 : 0); ++k)
            widths[k] = std::max(widths[k], row[k].size());
    }
    std::string text;
    for (const auto& row : rows) {
        text += fmt::format("{:<{}}", row[0], widths[0]);
        for (std::size_t k = 1; k < row.size(); ++k)
            text += fmt::format("  {:>{}}", row[k], widths[k]);
        text.push_back('\n');
    }
    return text;
}

}  // namespace springtide
