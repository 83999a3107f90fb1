#include "engine/io/image/image_weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/io/text/fields.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide {
namespace {

constexpr std::size_t longest_file = 4'000'000;  // bytes

// A number or a fraction, such as 1/9.
std::optional<double> weight_of(std::string_view field) {
    const std::size_t slash = std::min(field.find('/'), field.size());
    const double below =
        slash == field.size() ? 1 : parse_number(field.substr(slash + 1), true).value_or(NAN);
    const double weight = parse_number(field.substr(0, slash), true).value_or(NAN) / below;
    return std::abs(weight) <= 1e30 ? std::optional(weight) : std::nullopt;
}

// The first that makes a number of every field, or else the one that makes the most.
char delimiter_of(std::string_view text, const std::string& path) {
    char best = ' ';
    std::size_t most = 0;
    for (const char delimiter : {' ', ';', ','}) {
        std::size_t numbers = 0;
        std::size_t fields = 0;
        try {
            for (RowReader reader(text, delimiter, path); reader.next();) {
                for (const std::string& field : reader.fields())
                    numbers += std::size_t(weight_of(field).has_value());
                fields += reader.fields().size();
            }
        } catch (const InputError&) {
            continue;  // Its quotes make no sense this way.
        }
        if (numbers == fields) return delimiter;
        if (numbers > most) best = delimiter;
        most = std::max(most, numbers);
    }
    return best;
}

}  // namespace

FilterWeights read_filter_weights(const std::string& path) {
    std::string text = read_text_file(path, longest_file);
    // As NumPy and Python print a matrix.
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c == '[' || c == ']'; }, ' ');
    FilterWeights weights;
    for (RowReader reader(text, delimiter_of(text, path), path); reader.next(); ++weights.height) {
        for (const std::string& field : reader.fields()) {
            const std::optional<double> weight = weight_of(field);
            if (!weight) {
                throw InputError(reader.place(),
                                 fmt::format("{} is not a finite number. A comment starts with #.",
                                             excerpt(field)));
            }
            weights.values.push_back(*weight);
        }
        const int width = int(reader.fields().size());
        if (weights.height > 0 && width != weights.width) {
            throw InputError(reader.place(),
                             fmt::format("this row has {} weights, and the first has {}.", width,
                                         weights.width));
        }
        weights.width = width;
    }
    if (weights.values.empty()) throw InputError(path, "it holds no weights.");
    if (weights.width % 2 == 0 || weights.height % 2 == 0 ||
        std::max(weights.width, weights.height) > longest_filter_side) {
        throw InputError(
            path,
            fmt::format("the kernel is {} wide and {} high. Both must be odd, and at most {}.",
                        weights.width, weights.height, longest_filter_side));
    }
    return weights;
}

}  // namespace springtide
