// Reads an expression out of a TOML file, and reports a mistake at its own line and column.
#pragma once

#include "engine/expression/expression.hpp"
#include "engine/io/toml/toml_section.hpp"

namespace springtide {

// The node is text or a number, and `file` is all the text that it was parsed from. `title` names
// it in messages. Throws InputError.
expression::Expression read_expression(const toml::node& node, std::string_view file,
                                       std::span<const expression::Variable> variables,
                                       const std::string& title);

}  // namespace springtide
