// Reads checked values out of a TOML table. Every error names the place and the cause.
#pragma once

#include <toml++/toml.h>

#include <limits>
#include <span>

#include "engine/io/text/suggest.hpp"
#include "engine/scene/scene.hpp"

namespace springtide {

// "tank.toml:14:1", or the --set option that a value came from.
std::string place_of(const toml::source_region& source);

struct Range {
    double least;
    double most;
    bool least_allowed = true;
};

// Past these, single precision would overflow long before the physics made sense.
constexpr Range any_real{-1e12, 1e12};
constexpr Range positive{0, 1e12, false};
constexpr Range not_negative{0, 1e12};

// What is wrong with a value, such as "must be above 0, not -1."
std::optional<std::string> objection_to(double value, Range range);

// Of a node that is an integer or a real.
inline double number_of(const toml::node& node) {
    return node.is_integer() ? double(node.as_integer()->get()) : node.as_floating_point()->get();
}

class TomlSection {
  public:
    // `title` names the table in messages, such as `[[fluid]] "water"`.
    TomlSection(const toml::node& node, std::string title);

    // Refuses every key but these.
    void allow(const Words& keys) const;

    [[nodiscard]] std::string place() const { return place_of(table_->source()); }
    [[nodiscard]] const std::string& title() const { return title_; }
    [[nodiscard]] bool has(std::string_view key) const { return table_->contains(key); }
    // In the order of the file.
    [[nodiscard]] Words keys() const;

    // These refuse a missing key.
    [[nodiscard]] const toml::node& node(std::string_view key) const;
    [[nodiscard]] TomlSection table(std::string_view key) const;
    [[nodiscard]] double number(std::string_view key, Range range) const;
    [[nodiscard]] Vector vector(std::string_view key) const;
    [[nodiscard]] std::string text(std::string_view key) const;
    // The index of the value among the choices.
    [[nodiscard]] std::size_t choice(std::string_view key, const Words& choices) const;

    // These leave the value as it is if the key is missing.
    void read(std::string_view key, double& value, Range range) const;
    void read(std::string_view key, std::optional<double>& value, Range range) const;
    void read(std::string_view key, Vector& value) const;
    void read(std::string_view key, bool& value) const;
    [[nodiscard]] std::vector<std::size_t> choices(std::string_view key,
                                                   const Words& choices) const;

    // Throws "place: "key" in title <complaint>".
    [[noreturn]] void refuse(std::string_view key, std::string_view complaint) const;

  private:
    [[nodiscard]] double number_in(const toml::node& node, std::string_view key, Range range) const;
    [[nodiscard]] std::size_t choice_in(const toml::node& node, std::string_view key,
                                        const Words& choices) const;

    const toml::table* table_;
    std::string title_;
};

}  // namespace springtide
