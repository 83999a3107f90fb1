#include "engine/expression/graph.hpp"

#include <bit>
#include <cmath>

namespace springtide::expression {

Graph::Id Graph::intern(const Node& node) {
    const std::uint64_t detail =
        node.operation == Operation::input ? node.slot : std::bit_cast<std::uint64_t>(node.value);
    const auto [entry, is_new] =
        made_.try_emplace({node.operation, node.operands, detail}, Id(nodes_.size()));
    if (is_new) nodes_.push_back(node);
    return entry->second;
}

Graph::Id Graph::constant(double value) {
    finite_ = finite_ && std::isfinite(value);
    return intern({.value = value});
}

Graph::Id Graph::input(std::uint32_t slot) {
    return intern({.operation = Operation::input, .slot = slot});
}

std::optional<double> Graph::value_of(Id id) const {
    if (nodes_[id].operation != Operation::constant) return std::nullopt;
    return nodes_[id].value;
}

// Products and a root are many times quicker than pow.
std::optional<Graph::Id> Graph::simple_power(Id base, double exponent) {
    if (!(std::abs(exponent) <= 16) || 2 * exponent != std::floor(2 * exponent))
        return std::nullopt;
    const auto halves = int(2 * std::abs(exponent));
    Id product = halves % 2 == 1 ? make(Operation::sqrt, base) : constant(1);
    for (int rest = halves / 2; rest > 0; rest /= 2) {
        if (rest % 2 == 1) product = multiply(product, base);
        if (rest > 1) base = multiply(base, base);
    }
    return exponent < 0 ? divide(constant(1), product) : product;
}

Graph::Id Graph::make(Operation operation, Id a, Id b, Id c) {
    const int count = operand_count(operation);
    if (count < 3) c = a;
    if (count < 2) b = a;
    const auto first = value_of(a);
    const auto second = value_of(b);
    if (operation == Operation::choose && first) return *first != 0 ? b : c;
    if (operation == Operation::choose && b == c) return b;
    if (first && second) return constant(apply(operation, *first, *second));
    const bool scales = operation == Operation::multiply || operation == Operation::divide;
    const bool shifts = operation == Operation::add || operation == Operation::subtract;
    if ((scales && second == 1.0) || (shifts && second == 0.0)) return a;
    if (operation == Operation::multiply && first == 1.0) return b;
    if (operation == Operation::add && first == 0.0) return b;
    if (operation == Operation::power && second)
        if (const auto product = simple_power(a, *second)) return *product;
    return intern({.operation = operation, .operands = {a, b, c}});
}

Graph::Id Graph::sign(Id a) {
    const Id zero = constant(0);
    const Id below = choose(make(Operation::less, a, zero), constant(-1), a);
    const Id is_above = make(Operation::less, zero, a);
    return choose(is_above, constant(1), below);
}

std::vector<Graph::Id> Graph::include(const Expression& expression,
                                      const Replacements& replacements) {
    std::vector<Id> ids;
    ids.reserve(expression.nodes.size());
    for (const Node& node : expression.nodes) {
        const auto [a, b, c] = node.operands;
        if (node.operation == Operation::constant)
            ids.push_back(constant(node.value));
        else if (node.operation == Operation::input)
            ids.push_back(replacements.contains(node.slot) ? replacements.at(node.slot)
                                                           : input(node.slot));
        else
            ids.push_back(make(node.operation, ids[a], ids[b], ids[c]));
    }
    return ids;
}

std::vector<Graph::Id> Graph::results_of(const Expression& expression,
                                         const Replacements& replacements) {
    const std::vector<Id> ids = include(expression, replacements);
    std::vector<Id> results = expression.results;
    for (Id& result : results) result = ids[result];
    return results;
}

Expression Graph::finish(const std::vector<Id>& results) const {
    std::vector<bool> needed(nodes_.size());
    for (const Id result : results) needed[result] = true;
    for (std::size_t k = nodes_.size(); k-- > 0;)
        if (needed[k] && operand_count(nodes_[k].operation) > 0)
            for (const Id operand : nodes_[k].operands) needed[operand] = true;
    Expression expression;
    std::vector<Id> ids(nodes_.size());
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
        if (!needed[k]) continue;
        ids[k] = Id(expression.nodes.size());
        for (Id& operand : expression.nodes.emplace_back(nodes_[k]).operands)
            operand = ids[operand];
    }
    expression.results.reserve(results.size());
    for (const Id result : results) expression.results.push_back(ids[result]);
    return expression;
}

Expression join(std::span<const Expression> parts) {
    Graph graph;
    std::vector<Graph::Id> results;
    for (const Expression& part : parts) {
        for (const Graph::Id result : graph.results_of(part)) results.push_back(result);
    }
    return graph.finish(results);
}

}  // namespace springtide::expression
