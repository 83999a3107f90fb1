// Builds the nodes of an expression. It works out what is constant, and makes no node twice.
#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "engine/expression/expression.hpp"

namespace springtide::expression {

class Graph {
  public:
    using Id = std::uint32_t;
    using Replacements = std::map<std::uint32_t, Id>;  // for the inputs in these slots

    Id constant(double value);
    Id input(std::uint32_t slot);
    Id make(Operation operation, Id a, Id b = 0, Id c = 0);
    // Copies an expression in. Gives what each of its nodes became.
    std::vector<Id> include(const Expression& expression, const Replacements& replacements = {});
    // The same, for its results alone.
    std::vector<Id> results_of(const Expression& expression, const Replacements& replacements = {});

    Id add(Id a, Id b) { return make(Operation::add, a, b); }
    Id subtract(Id a, Id b) { return make(Operation::subtract, a, b); }
    Id multiply(Id a, Id b) { return make(Operation::multiply, a, b); }
    Id divide(Id a, Id b) { return make(Operation::divide, a, b); }
    Id choose(Id condition, Id a, Id b) { return make(Operation::choose, condition, a, b); }
    Id sign(Id a);

    [[nodiscard]] std::optional<double> value_of(Id id) const;
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }
    [[nodiscard]] bool has_only_finite_constants() const { return finite_; }
    // With only the nodes that the results need.
    [[nodiscard]] Expression finish(const std::vector<Id>& results) const;

  private:
    Id intern(const Node& node);
    std::optional<Id> simple_power(Id base, double exponent);

    std::vector<Node> nodes_;
    std::map<std::tuple<Operation, std::array<Id, 3>, std::uint64_t>, Id> made_;
    bool finite_ = true;
};

// One expression whose results are those of all the parts, in order.
Expression join(std::span<const Expression> parts);

}  // namespace springtide::expression
