#include "engine/io/toml/toml_document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/errors.hpp"
#include "engine/io/toml/overrides.hpp"
#include "engine/io/toml/toml_text.hpp"

namespace springtide {

toml::table parse_toml(const std::string& text, const std::string& name,
                       const std::vector<std::string>& overrides) {
    check_nesting(text, name);
    const std::string safe = cut_at_bare_letter(text);
    try {
        toml::table document = toml::parse(safe, std::string_view(name));
        for (const std::string& assignment : overrides) apply_override(document, assignment);
        return document;
    } catch (const toml::parse_error& error) {
        const toml::source_position at = error.source().begin;
        const bool at_bare_letter =
            safe != text && at.line > std::count(safe.begin(), safe.end(), '\n');
        const std::string_view cause =
            at_bare_letter ? "only a string or a comment may go beyond ASCII" : error.description();
        throw InputError(fmt::format("{}:{}:{}", name, at.line, at.column),
                         fmt::format("{}.{}", cause, hint_for(cause, text, at.line)));
    }
}

}  // namespace springtide
