#include "engine/io/toml_document.hpp"

#include <fmt/format.h>

#include "engine/io/overrides.hpp"
#include "engine/io/toml_text.hpp"
#include "engine/model/errors.hpp"

namespace springtide {

toml::table parse_toml(const std::string& text, const std::string& name,
                       const std::vector<std::string>& overrides) {
    check_nesting(text, name);
    try {
        toml::table document = toml::parse(text, std::string_view(name));
        for (const std::string& assignment : overrides) apply_override(document, assignment);
        return document;
    } catch (const toml::parse_error& error) {
        const toml::source_position at = error.source().begin;
        throw InputError(fmt::format("{}:{}:{}", name, at.line, at.column),
                         fmt::format("{}.{}", error.description(),
                                     hint_for(error.description(), text, at.line)));
    }
}

}  // namespace springtide
