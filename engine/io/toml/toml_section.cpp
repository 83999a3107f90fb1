#include "engine/io/toml/toml_section.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include <sstream>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

std::string shown(const toml::node& node) {
    if (node.is_table()) return "a table";
    if (const auto* list = node.as_array()) return fmt::format("a list of {}", list->size());
    if (const auto* text = node.as_string()) return fmt::format("the text {:?}", text->get());
    if (const auto* real = node.as_floating_point()) return fmt::format("{:g}", real->get());
    std::ostringstream stream;
    node.visit([&](const auto& value) { stream << value; });
    return stream.str();
}

bool among(std::string_view word, const Words& words) {
    return std::find(words.begin(), words.end(), word) != words.end();
}

}  // namespace

std::string place_of(const toml::source_region& source) {
    if (!source.path) return "--set";
    if (source.path->starts_with("--set ")) return *source.path;
    return fmt::format("{}:{}:{}", *source.path, source.begin.line, source.begin.column);
}

std::optional<std::string> objection_to(double value, Range range) {
    if (!std::isfinite(value)) return fmt::format("must be finite, not {}.", value);
    if (value > range.most)
        return fmt::format("must be at most {:g}, not {:g}.", range.most, value);
    // Single precision would lose it, or overflow on dividing by it.
    if (range.least == 0 && value > 0 && value < 1e-30)
        return fmt::format("is too near to 0 at {:g}: the limit is 1e-30.", value);
    if (value > range.least || (value == range.least && range.least_allowed)) return std::nullopt;
    return fmt::format("must be {} {:g}, not {:g}.", range.least_allowed ? "at least" : "above",
                       range.least, value);
}

TomlSection::TomlSection(const toml::node& node, std::string title)
    : table_(node.as_table()), title_(std::move(title)) {
    if (table_ != nullptr) return;
    throw InputError(place_of(node.source()),
                     fmt::format("{} must be a table, not {}.", title_, shown(node)));
}

Words TomlSection::keys() const {
    Words keys;
    for (const auto& entry : *table_) keys.push_back(entry.first.str());
    const auto position = [&](std::string_view key) {
        const toml::source_region& source = node(key).source();
        return std::tuple(source.path != table_->source().path, source.begin.line,
                          source.begin.column);
    };
    std::stable_sort(keys.begin(), keys.end(),
                     [&](auto a, auto b) { return position(a) < position(b); });
    return keys;
}

void TomlSection::allow(const Words& keys) const {
    for (const std::string_view key : this->keys()) {
        if (among(key, keys)) continue;
        const std::string place = place_of(table_->find(key)->first.source());
        throw InputError(place,
                         fmt::format("unknown key {:?} in {}.{}", key, title_, suggest(key, keys)));
    }
}

void TomlSection::refuse(std::string_view key, std::string_view complaint) const {
    throw InputError(place_of(node(key).source()),
                     fmt::format("{:?} in {} {}", key, title_, complaint));
}

const toml::node& TomlSection::node(std::string_view key) const {
    if (const toml::node* found = table_->get(key)) return *found;
    throw InputError(place(), fmt::format("{} needs \"{}\".", title_, key));
}

TomlSection TomlSection::table(std::string_view key) const {
    return {node(key), fmt::format("\"{}\" of {}", key, title_)};
}

double TomlSection::number_in(const toml::node& node, std::string_view key, Range range) const {
    if (!node.is_number()) refuse(key, fmt::format("needs a number, not {}.", shown(node)));
    const double value = number_of(node);
    if (const auto objection = objection_to(value, range)) refuse(key, *objection);
    return value;
}

double TomlSection::number(std::string_view key, Range range) const {
    return number_in(node(key), key, range);
}

Vector TomlSection::vector(std::string_view key) const {
    const toml::array* list = node(key).as_array();
    if (list == nullptr || list->size() != 3) {
        refuse(key,
               fmt::format("needs three numbers [x, y, z], in 2-D too, not {}.", shown(node(key))));
    }
    Vector vector;
    for (int axis = 0; axis < 3; ++axis)
        vector[axis] = number_in((*list)[std::size_t(axis)], key, any_real);
    return vector;
}

std::string TomlSection::text(std::string_view key) const {
    if (const auto* text = node(key).as_string()) return text->get();
    refuse(key, fmt::format("needs text in quotes, not {}.", shown(node(key))));
}

std::size_t TomlSection::choice_in(const toml::node& node, std::string_view key,
                                   const Words& choices) const {
    const auto* text = node.as_string();
    if (text == nullptr) refuse(key, fmt::format("needs text in quotes, not {}.", shown(node)));
    const auto found = std::find(choices.begin(), choices.end(), text->get());
    if (found == choices.end())
        refuse(key, fmt::format("cannot be {:?}.{}", text->get(), suggest(text->get(), choices)));
    return std::size_t(found - choices.begin());
}

std::size_t TomlSection::choice(std::string_view key, const Words& choices) const {
    return choice_in(node(key), key, choices);
}

std::vector<std::size_t> TomlSection::choices(std::string_view key, const Words& choices) const {
    if (!has(key)) return {};
    const toml::array* list = node(key).as_array();
    if (list == nullptr)
        refuse(key, fmt::format("needs a list such as [\"{}\"], not {}.", choices.front(),
                                shown(node(key))));
    std::vector<std::size_t> chosen;
    for (const toml::node& entry : *list) chosen.push_back(choice_in(entry, key, choices));
    return chosen;
}

void TomlSection::read(std::string_view key, double& value, Range range) const {
    if (has(key)) value = number(key, range);
}

void TomlSection::read(std::string_view key, std::optional<double>& value, Range range) const {
    if (has(key)) value = number(key, range);
}

void TomlSection::read(std::string_view key, Vector& value) const {
    if (has(key)) value = vector(key);
}

void TomlSection::read(std::string_view key, bool& value) const {
    if (!has(key)) return;
    if (!node(key).is_boolean())
        refuse(key, fmt::format("needs true or false, not {}.", shown(node(key))));
    value = node(key).as_boolean()->get();
}

}  // namespace springtide
