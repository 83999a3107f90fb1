#include "engine/io/toml/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/errors.hpp"
#include "engine/io/text/fields.hpp"
#include "engine/io/toml/toml_section.hpp"
#include "engine/io/toml/toml_text.hpp"

namespace springtide {
namespace {

// A table whose "value" remembers `place` as its source.
toml::table parse_value(const std::string& value, const std::string& place) {
    check_nesting(value, place);
    try {
        toml::table parsed =
            toml::parse("value = " + cut_at_bare_letter(value), std::string_view(place));
        if (parsed.size() == 1) return parsed;
    } catch (const toml::parse_error& error) {
        if (value.empty() || value.find_first_of("[{\"'") == 0) {
            throw InputError(place,
                             fmt::format("the value is not valid TOML: {}.", error.description()));
        }
    }
    toml::table parsed = toml::parse("value = ''", std::string_view(place));
    parsed["value"].as_string()->get() = value;
    return parsed;
}

void assign(toml::table& table, std::string_view key, const std::string& value,
            const std::string& place) {
    toml::table parsed = parse_value(value, place);
    table.insert_or_assign(toml::key(key, parsed.source()), std::move(*parsed.get("value")));
}

// Takes the entry's name off the front of `path`. A name may itself hold dots.
toml::table& entry_named(toml::array& list, std::string_view list_name, std::string_view& path,
                         const std::string& place) {
    Words names;
    toml::table* found = nullptr;
    std::size_t length = 0;
    for (toml::node& entry : list) {
        const auto name = toml::node_view(entry)["name"].value_or(std::string_view());
        names.push_back(name);
        if (name == path)
            throw InputError(place, fmt::format("name a key of \"{0}\", as in {1}.{0}.KEY=VALUE.",
                                                name, list_name));
        if (name.size() > length && path.starts_with(std::string(name) + ".")) {
            found = entry.as_table();
            length = name.size();
        }
    }
    if (found == nullptr) {
        const std::string_view wanted = path.substr(0, path.find('.'));
        throw InputError(place, fmt::format("no [[{}]] is named {:?}.{}", list_name, wanted,
                                            suggest(wanted, names)));
    }
    path.remove_prefix(length + 1);
    return *found;
}

}  // namespace

void apply_override(toml::table& scene, const std::string& assignment) {
    const std::string place = "--set " + assignment;
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos)
        throw InputError(place, "write it as KEY=VALUE, such as simulation.spacing=0.01.");

    std::string_view path = trimmed(std::string_view(assignment).substr(0, equals));
    if (std::count(path.begin(), path.end(), '.') >= deepest_nesting)
        throw InputError(
            place, fmt::format("the key has more than the limit of {} parts.", deepest_nesting));
    toml::table* table = &scene;
    for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.')) {
        const std::string_view key = path.substr(0, dot);
        path.remove_prefix(dot + 1);
        if (!table->contains(key)) assign(*table, key, "{}", place);
        toml::node& node = *table->get(key);
        table = node.is_array_of_tables() ? &entry_named(*node.as_array(), key, path, place)
                                          : node.as_table();
        if (table == nullptr)
            throw InputError(place, fmt::format("\"{}\" is not a table; set it as a whole.", key));
    }
    assign(*table, path, std::string(trimmed(std::string_view(assignment).substr(equals + 1))),
           place);
}

}  // namespace springtide
