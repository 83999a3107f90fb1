// The functions of the language, in terms of its operations.
#pragma once

#include "engine/expression/graph.hpp"

namespace springtide::expression {

// A part of an expression, as the parser holds it.
struct Value {
    std::vector<Graph::Id> parts;  // one for a number, and three for a vector
    std::size_t offset = 0;        // where its text starts

    [[nodiscard]] bool is_vector() const { return parts.size() == 3; }
    // A number serves for every component.
    [[nodiscard]] Graph::Id component(std::size_t axis) const {
        return parts[is_vector() ? axis : 0];
    }
};

std::vector<std::string> function_names();

// Throws a Mistake if there is no such function, or if it does not take these.
Value call(Graph& graph, std::string_view name, std::size_t offset,
           const std::vector<Value>& arguments);

}  // namespace springtide::expression
