#include "engine/expression/expression.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace springtide::expression {
namespace {

// Valid until the thread's next call.
std::span<const double> node_values(const Expression& expression, std::span<const double> inputs) {
    thread_local std::vector<double> values;
    values.resize(std::max(values.size(), expression.nodes.size()));
    std::size_t next = 0;
    for (const Node& node : expression.nodes) {
        const auto [a, b, c] = node.operands;
        if (node.operation == Operation::constant)
            values[next++] = node.value;
        else if (node.operation != Operation::input)
            values[next++] = apply(node.operation, values[a], values[b], values[c]);
        else if (node.slot < inputs.size())
            values[next++] = inputs[node.slot];
        else
            throw std::logic_error("An expression was given too few inputs.");
    }
    return values;
}

bool gives_truth(Operation operation) {
    return operation >= Operation::less && operation <= Operation::either;
}

}  // namespace

double apply(Operation operation, double a, double b, double c) {
    switch (operation) {
        case Operation::constant:
        case Operation::input:
            break;
        case Operation::negate:
            return -a;
        case Operation::abs:
            return std::abs(a);
        case Operation::floor:
            return std::floor(a);
        case Operation::sqrt:
            return std::sqrt(a);
        case Operation::exp:
            return std::exp(a);
        case Operation::log:
            return std::log(a);
        case Operation::sin:
            return std::sin(a);
        case Operation::cos:
            return std::cos(a);
        case Operation::tan:
            return std::tan(a);
        case Operation::asin:
            return std::asin(a);
        case Operation::acos:
            return std::acos(a);
        case Operation::atan:
            return std::atan(a);
        case Operation::sinh:
            return std::sinh(a);
        case Operation::cosh:
            return std::cosh(a);
        case Operation::tanh:
            return std::tanh(a);
        case Operation::add:
            return a + b;
        case Operation::subtract:
            return a - b;
        case Operation::multiply:
            return a * b;
        case Operation::divide:
            return a / b;
        case Operation::power:
            return std::pow(a, b);
        case Operation::atan2:
            return std::atan2(a, b);
        // Neither hides what is not a number, as fmin and fmax would.
        case Operation::min:
            return a < b || std::isnan(a) ? a : b;
        case Operation::max:
            return a > b || std::isnan(a) ? a : b;
        case Operation::less:
            return a < b ? 1 : 0;
        case Operation::less_equal:
            return a <= b ? 1 : 0;
        case Operation::equal:
            return a == b ? 1 : 0;
        case Operation::both:
            return a != 0 && b != 0 ? 1 : 0;
        case Operation::either:
            return a != 0 || b != 0 ? 1 : 0;
        case Operation::choose:
            return a != 0 ? b : c;
    }
    throw std::logic_error("This operation has no operands.");
}

bool Expression::is_condition() const {
    return results.size() == 1 && gives_truth(nodes[results[0]].operation);
}

bool Expression::uses(std::uint32_t slot) const {
    return std::any_of(nodes.begin(), nodes.end(), [&](const Node& node) {
        return node.operation == Operation::input && node.slot == slot;
    });
}

double Expression::evaluate(std::span<const double> inputs) const {
    return node_values(*this, inputs)[results.at(0)];
}

void Expression::evaluate(std::span<const double> inputs, std::span<double> outputs) const {
    if (outputs.size() < results.size())
        throw std::logic_error("An expression was given too few outputs.");
    const auto values = node_values(*this, inputs);
    for (std::size_t k = 0; k < results.size(); ++k) outputs[k] = values[results[k]];
}

}  // namespace springtide::expression
