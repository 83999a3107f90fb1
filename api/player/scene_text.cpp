#include "api/player/scene_text.hpp"

#include <fmt/ranges.h>

#include <map>
#include <sstream>

#include "engine/base/errors.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "engine/io/text/suggest.hpp"
#include "engine/io/text/text_file.hpp"
#include "engine/io/toml/overrides.hpp"

namespace springtide::viewer {
namespace {

std::string formatted(const toml::node& node) {
    std::ostringstream text;
    text << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
    return text.str();
}

// On one line, and with no more digits than it needs.
// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth.
std::string spelling_of(const toml::node& node) {
    if (const auto* real = node.as_floating_point()) {
        const std::string text = fmt::format("{}", real->get());
        return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
    }
    std::vector<std::string> parts;
    if (const toml::array* list = node.as_array()) {
        for (const toml::node& entry : *list) parts.push_back(spelling_of(entry));
        return fmt::format("[{}]", fmt::join(parts, ", "));
    }
    if (!node.is_table()) return formatted(node);
    for (const auto& [key, value] : *node.as_table())
        parts.push_back(fmt::format("{} = {}", key.str(), spelling_of(value)));
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

class Editor {
  public:
    explicit Editor(std::string text) : text_(std::move(text)) {}

    // NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth.
    void change(const toml::node& from, const toml::node& to) {
        if (from.is_table() && to.is_table() && !from.as_table()->is_inline()) {
            for (const auto& [key, value] : *to.as_table()) {
                if (const toml::node* old = from.as_table()->get(key)) {
                    change(*old, value);
                } else {
                    add(from, fmt::format("{} = {}\n", key.str(), spelling_of(value)));
                }
            }
        } else if (from.is_array_of_tables() && to.is_array() &&
                   from.as_array()->size() == to.as_array()->size()) {
            for (std::size_t k = 0; k < from.as_array()->size(); ++k)
                change((*from.as_array())[k], (*to.as_array())[k]);
        } else if (spelling_of(from) != spelling_of(to)) {
            edits_.emplace(offset_of(from.source().begin),
                           Edit{offset_of(from.source().end), spelling_of(to)});
        }
    }

    [[nodiscard]] std::string result() const {
        std::string text = text_;
        for (const auto& [begin, edit] : edits_) text.replace(begin, edit.end - begin, edit.text);
        return text;
    }

  private:
    struct Edit {
        std::size_t end;
        std::string text;
    };

    // Below the table's heading.
    void add(const toml::node& table, const std::string& line) {
        const std::size_t at = offset_of({table.source().begin.line + 1, 1});
        edits_.emplace(at, Edit{at, line});
    }

    // Columns count characters.
    [[nodiscard]] std::size_t offset_of(toml::source_position place) const {
        std::size_t at = 0;
        for (; at < text_.size() && place.line > 1; ++at) place.line -= unsigned(text_[at] == '\n');
        for (; at < text_.size() && place.column > 1; --place.column) {
            ++at;
            while (at < text_.size() && (unsigned(text_[at]) & 0xC0U) == 0x80U) ++at;
        }
        return at;
    }

    std::string text_;
    std::multimap<std::size_t, Edit, std::greater<>> edits_;
};

std::string text_with_overrides(const SceneDefinition& scene) {
    toml::table wanted = toml::parse(scene.text);
    for (const std::string& assignment : scene.overrides) apply_override(wanted, assignment);
    Editor editor(scene.text);
    editor.change(toml::parse(scene.text), wanted);
    // Dotted keys and new tables are beyond the editor, and the whole is then written afresh.
    try {
        std::string edited = editor.result();
        if (spelling_of(toml::parse(edited)) == spelling_of(wanted)) return edited;
    } catch (const toml::parse_error&) {
        return formatted(wanted) + "\n";
    }
    return formatted(wanted) + "\n";
}

}  // namespace

void save_scene(const SceneDefinition& scene, const std::string& path) {
    std::error_code ignored;
    if (!same_ignoring_case(std::filesystem::path(path).extension().string(), ".toml"))
        throw InputError(path, "the name must end in .toml.");
    if (std::filesystem::exists(path, ignored))
        throw InputError(path, "it already exists. Name another file.");
    const std::string text = text_with_overrides(scene);
    try {
        parse_scene(text, path);
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}\nNothing was saved. Save it beside the scene.", error.what()));
    }
    write_text_file(path, text);
}

}  // namespace springtide::viewer
