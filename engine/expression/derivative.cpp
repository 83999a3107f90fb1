// The chain rule, node by node.
#include "engine/expression/graph.hpp"

namespace springtide::expression {
namespace {

// The derivative of a smooth operation with respect to its first operand. `y` is its value.
Graph::Id first_slope(Graph& graph, Operation operation, Graph::Id y, Graph::Id a, Graph::Id b) {
    const Graph::Id one = graph.constant(1);
    const auto arcsine_slope = [&] {
        return graph.divide(one,
                            graph.make(Operation::sqrt, graph.subtract(one, graph.multiply(a, a))));
    };
    switch (operation) {
        case Operation::negate:
            return graph.constant(-1);
        case Operation::abs:
            return graph.sign(a);
        case Operation::sqrt:
            return graph.divide(graph.constant(0.5), y);
        case Operation::exp:
            return y;
        case Operation::log:
            return graph.divide(one, a);
        case Operation::sin:
            return graph.make(Operation::cos, a);
        case Operation::cos:
            return graph.make(Operation::negate, graph.make(Operation::sin, a));
        case Operation::tan:
            return graph.add(one, graph.multiply(y, y));
        case Operation::asin:
            return arcsine_slope();
        case Operation::acos:
            return graph.make(Operation::negate, arcsine_slope());
        case Operation::atan:
            return graph.divide(one, graph.add(one, graph.multiply(a, a)));
        case Operation::sinh:
            return graph.make(Operation::cosh, a);
        case Operation::cosh:
            return graph.make(Operation::sinh, a);
        case Operation::tanh:
            return graph.subtract(one, graph.multiply(y, y));
        case Operation::add:
        case Operation::subtract:
            return one;
        case Operation::multiply:
            return b;
        case Operation::divide:
            return graph.divide(one, b);
        case Operation::power:
            return graph.multiply(b, graph.make(Operation::power, a, graph.subtract(b, one)));
        case Operation::atan2: {
            const Graph::Id square = graph.multiply(a, a);
            return graph.divide(b, graph.add(square, graph.multiply(b, b)));
        }
        default:
            return graph.constant(0);
    }
}

// With respect to its second.
Graph::Id second_slope(Graph& graph, Operation operation, Graph::Id y, Graph::Id a, Graph::Id b) {
    switch (operation) {
        case Operation::add:
            return graph.constant(1);
        case Operation::subtract:
            return graph.constant(-1);
        case Operation::multiply:
            return a;
        case Operation::divide:
            return graph.make(Operation::negate, graph.divide(y, b));
        case Operation::power:
            return graph.multiply(y, graph.make(Operation::log, a));
        case Operation::atan2:
            return graph.make(Operation::negate, first_slope(graph, operation, y, b, a));
        default:
            return graph.constant(0);
    }
}

// What does not change adds nothing, even where its slope is infinite, as in max(0, x)^1.5.
Graph::Id chained(Graph& graph, Operation operation, Graph::Id slope, Graph::Id rate) {
    const Graph::Id zero = graph.constant(0);
    if (graph.value_of(slope) == 0.0 || graph.value_of(rate) == 0.0) return zero;
    const Graph::Id product = graph.multiply(slope, rate);
    const bool can_be_steep = operation == Operation::sqrt || operation == Operation::power ||
                              operation == Operation::asin || operation == Operation::acos;
    return can_be_steep ? graph.choose(rate, product, zero) : product;
}

}  // namespace

Expression Expression::derivative(std::uint32_t slot) const {
    Graph graph;
    const std::vector<Graph::Id> ids = graph.include(*this);
    std::vector<Graph::Id> rates(nodes.size(), graph.constant(0));
    for (std::size_t k = 0; k < nodes.size(); ++k) {
        const Operation operation = nodes[k].operation;
        const auto [a, b, c] = nodes[k].operands;
        if (operation == Operation::input && nodes[k].slot == slot) {
            rates[k] = graph.constant(1);
        } else if (operation == Operation::choose) {
            rates[k] = graph.choose(ids[a], rates[b], rates[c]);
        } else if (operation == Operation::min || operation == Operation::max) {
            // At a tie it is the lesser that goes on as the minimum.
            const Graph::Id tie = graph.make(operation, rates[a], rates[b]);
            const Graph::Id apart =
                graph.choose(graph.make(Operation::equal, ids[k], ids[a]), rates[a], rates[b]);
            rates[k] = graph.choose(graph.make(Operation::equal, ids[a], ids[b]), tie, apart);
        } else if (operand_count(operation) > 0) {
            const Graph::Id first = chained(
                graph, operation, first_slope(graph, operation, ids[k], ids[a], ids[b]), rates[a]);
            const Graph::Id second = chained(
                graph, operation, second_slope(graph, operation, ids[k], ids[a], ids[b]), rates[b]);
            rates[k] = graph.add(first, second);
        }
    }
    std::vector<Graph::Id> kept;
    kept.reserve(results.size());
    for (const Graph::Id result : results) kept.push_back(rates[result]);
    return graph.finish(kept);
}

}  // namespace springtide::expression
