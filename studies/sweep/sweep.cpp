#include "studies/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/io/text/fields.hpp"

namespace springtide {
namespace {

// A mark within brackets or quotes belongs to a value.
std::vector<std::string> split_values(std::string_view text, char mark) {
    std::vector<std::string> parts(1);
    int depth = 0;
    char quote = 0;
    for (const char letter : text) {
        if (quote != 0) {
            if (letter == quote) quote = 0;
        } else if (letter == '"' || letter == '\'') {
            quote = letter;
        } else if (letter == mark && depth == 0) {
            parts.emplace_back();
            continue;
        } else {
            depth += int(std::string_view("[{(").find(letter) != std::string_view::npos) -
                     int(std::string_view("]})").find(letter) != std::string_view::npos);
        }
        parts.back().push_back(letter);
    }
    for (std::string& part : parts) part = std::string(trimmed(part));
    return parts;
}

std::vector<std::string> spaced_values(const std::vector<std::string>& parts,
                                       const std::string& place) {
    const bool logarithmic = parts.size() == 4 && parts[3] == "log";
    const auto number = [&](std::size_t k) {
        const double value = parse_number(parts[k]).value_or(NAN);
        if (std::isfinite(value)) return value;
        throw InputError(place, fmt::format("{} is not a number.", excerpt(parts[k])));
    };
    if (parts.size() != 3 && !logarithmic)
        throw InputError(place, "write a range as FROM:TO:COUNT, or as FROM:TO:COUNT:log.");
    const double from = number(0);
    const double to = number(1);
    const double count = number(2);
    if (count < 2 || count > double(SweepPlan::most_variants) || count != std::floor(count)) {
        throw InputError(place, fmt::format("the count must be a whole number from 2 to {}.",
                                            SweepPlan::most_variants));
    }
    if (logarithmic && !(from > 0 && to > 0))
        throw InputError(place, "both ends of a logarithmic range must be above 0.");
    std::vector<std::string> values(std::size_t(count), "");
    for (std::size_t k = 0; k < values.size(); ++k) {
        const double share = double(k) / (count - 1);
        double value = logarithmic ? from * std::pow(to / from, share) : std::lerp(from, to, share);
        // Rounding must not turn the 0 of a range into 1e-17.
        if (!logarithmic && std::abs(value) < 1e-14 * std::abs(to - from)) value = 0;
        values[k] = fmt::format("{:.12g}", value);
    }
    return values;
}

}  // namespace

SweepPlan::SweepPlan(const std::vector<std::string>& axes) {
    for (const std::string_view axis : axes) {
        const std::string place = fmt::format("--sweep {}", axis);
        const std::size_t equals = axis.find('=');
        if (equals == std::string_view::npos || equals == 0)
            throw InputError(place, "write it as KEY=A,B,C or KEY=FROM:TO:COUNT.");
        const std::string key(trimmed(axis.substr(0, equals)));
        if (std::ranges::count(keys_, key) > 0) throw InputError(place, "that key is swept twice.");
        std::vector<std::string> values = split_values(axis.substr(equals + 1), ',');
        if (std::ranges::count(values, "") > 0) throw InputError(place, "a value is missing.");
        if (const auto parts = split_values(values[0], ':'); values.size() == 1 && parts.size() > 1)
            values = spaced_values(parts, place);
        size_ *= values.size();
        if (size_ > most_variants) {
            throw InputError(place, fmt::format("that makes {} variants, and the limit is {}.",
                                                size_, most_variants));
        }
        keys_.push_back(key);
        values_.push_back(std::move(values));
    }
}

std::vector<std::string> SweepPlan::values_of(std::size_t variant) const {
    std::vector<std::string> values(keys_.size());
    for (std::size_t k = keys_.size(); k-- > 0; variant /= values_[k].size())
        values[k] = values_[k][variant % values_[k].size()];
    return values;
}

std::vector<std::string> SweepPlan::overrides_of(std::size_t variant) const {
    std::vector<std::string> overrides = values_of(variant);
    for (std::size_t k = 0; k < keys_.size(); ++k)
        overrides[k] = fmt::format("{}={}", keys_[k], overrides[k]);
    return overrides;
}

}  // namespace springtide
