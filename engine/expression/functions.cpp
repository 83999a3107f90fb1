#include "engine/expression/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

namespace springtide::expression {
namespace {

using Ids = std::vector<Graph::Id>;

// Of numbers. Given vectors, it acts on each component.
struct NumberFunction {
    std::string_view name;
    std::size_t arguments;  // 0: two or more
    Graph::Id (*build)(Graph&, const Ids&);
};

struct VectorFunction {
    std::string_view name;
    std::size_t arguments;
    Ids (*build)(Graph&, const Ids&, const Ids&);
};

template <Operation Which>
constexpr NumberFunction primitive(std::string_view name) {
    return {name, std::size_t(operand_count(Which)), [](Graph& graph, const Ids& x) {
                return graph.make(Which, x[0], x[x.size() / 2], x.back());
            }};
}

template <Operation Which>
Graph::Id extreme(Graph& graph, const Ids& x) {
    Graph::Id best = x[0];
    for (std::size_t k = 1; k < x.size(); ++k) best = graph.make(Which, best, x[k]);
    return best;
}

Graph::Id clamped(Graph& graph, const Ids& x) {
    return graph.make(Operation::min, graph.make(Operation::max, x[0], x[1]), x[2]);
}

Graph::Id smooth_step(Graph& graph, const Ids& x) {
    const Graph::Id width = graph.subtract(x[1], x[0]);
    const Graph::Id u = clamped(graph, {graph.divide(graph.subtract(x[2], x[0]), width),
                                        graph.constant(0), graph.constant(1)});
    const Graph::Id square = graph.multiply(u, u);
    const Graph::Id twice = graph.add(u, u);
    return graph.multiply(square, graph.subtract(graph.constant(3), twice));
}

Graph::Id dot_of(Graph& graph, const Ids& a, const Ids& b) {
    Graph::Id sum = graph.constant(0);
    for (std::size_t k = 0; k < a.size(); ++k) sum = graph.add(sum, graph.multiply(a[k], b[k]));
    return sum;
}

Graph::Id length_of(Graph& graph, const Ids& a) {
    return graph.make(Operation::sqrt, dot_of(graph, a, a));
}

Ids cross_of(Graph& graph, const Ids& a, const Ids& b) {
    Ids product(3);
    for (std::size_t k = 0; k < 3; ++k) {
        const Graph::Id ahead = graph.multiply(a[(k + 1) % 3], b[(k + 2) % 3]);
        product[k] = graph.subtract(ahead, graph.multiply(a[(k + 2) % 3], b[(k + 1) % 3]));
    }
    return product;
}

// A vector of no length has no direction, and stays zero.
Ids unit_of(Graph& graph, const Ids& a, const Ids&) {
    const Graph::Id length = length_of(graph, a);
    const Graph::Id one = graph.constant(1);
    const Graph::Id scale = graph.divide(one, graph.choose(length, length, one));
    return {graph.multiply(a[0], scale), graph.multiply(a[1], scale), graph.multiply(a[2], scale)};
}

constexpr NumberFunction number_functions[] = {
    primitive<Operation::abs>("abs"),
    primitive<Operation::floor>("floor"),
    primitive<Operation::sqrt>("sqrt"),
    primitive<Operation::exp>("exp"),
    primitive<Operation::log>("log"),
    primitive<Operation::sin>("sin"),
    primitive<Operation::cos>("cos"),
    primitive<Operation::tan>("tan"),
    primitive<Operation::asin>("asin"),
    primitive<Operation::acos>("acos"),
    primitive<Operation::atan>("atan"),
    primitive<Operation::atan2>("atan2"),
    primitive<Operation::sinh>("sinh"),
    primitive<Operation::cosh>("cosh"),
    primitive<Operation::tanh>("tanh"),
    primitive<Operation::power>("pow"),
    primitive<Operation::choose>("if"),
    {"min", 0, extreme<Operation::min>},
    {"max", 0, extreme<Operation::max>},
    {"clamp", 3, clamped},
    {"smoothstep", 3, smooth_step},
    {"hypot", 0, length_of},
    {"sign", 1, [](Graph& graph, const Ids& x) { return graph.sign(x[0]); }},
    {"ceil", 1,
     [](Graph& graph, const Ids& x) {
         return graph.make(Operation::negate,
                           graph.make(Operation::floor, graph.make(Operation::negate, x[0])));
     }},
    {"log10", 1,
     [](Graph& graph, const Ids& x) {
         const Graph::Id natural = graph.make(Operation::log, x[0]);
         return graph.multiply(natural, graph.constant(std::numbers::log10e));
     }},
    {"mod", 2,
     [](Graph& graph, const Ids& x) {
         const Graph::Id turns = graph.make(Operation::floor, graph.divide(x[0], x[1]));
         return graph.subtract(x[0], graph.multiply(x[1], turns));
     }},
};

constexpr VectorFunction vector_functions[] = {
    {"dot", 2, [](Graph& graph, const Ids& a, const Ids& b) { return Ids{dot_of(graph, a, b)}; }},
    {"norm", 1, [](Graph& graph, const Ids& a, const Ids&) { return Ids{length_of(graph, a)}; }},
    {"cross", 2, cross_of},
    {"unit", 1, unit_of},
};

void require_arguments(std::string_view name, std::size_t offset, std::size_t wanted,
                       std::size_t given) {
    if (wanted == 0 ? given >= 2 : given == wanted) return;
    constexpr std::string_view counts[] = {"two or more arguments", "one argument", "two arguments",
                                           "three arguments"};
    throw Mistake(offset, fmt::format("{} takes {}, not {}.", name, counts[wanted], given));
}

Value on_each_component(Graph& graph, const NumberFunction& function, std::size_t offset,
                        const std::vector<Value>& arguments) {
    const bool any_vector = std::any_of(arguments.begin(), arguments.end(),
                                        [](const Value& value) { return value.is_vector(); });
    Value result{Ids(any_vector ? 3 : 1), offset};
    Ids numbers(arguments.size());
    for (std::size_t axis = 0; axis < result.parts.size(); ++axis) {
        for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = arguments[k].component(axis);
        result.parts[axis] = function.build(graph, numbers);
    }
    return result;
}

}  // namespace

std::vector<std::string> function_names() {
    std::vector<std::string> names;
    for (const auto& function : number_functions) names.emplace_back(function.name);
    for (const auto& function : vector_functions) names.emplace_back(function.name);
    return names;
}

Value call(Graph& graph, std::string_view name, std::size_t offset,
           const std::vector<Value>& arguments) {
    for (const auto& function : number_functions) {
        if (function.name != name) continue;
        require_arguments(name, offset, function.arguments, arguments.size());
        if (name == "if" && arguments[0].is_vector())
            throw Mistake(arguments[0].offset, "a condition cannot be a vector.");
        return on_each_component(graph, function, offset, arguments);
    }
    for (const auto& function : vector_functions) {
        if (function.name != name) continue;
        require_arguments(name, offset, function.arguments, arguments.size());
        for (const Value& argument : arguments)
            if (!argument.is_vector())
                throw Mistake(argument.offset,
                              fmt::format("{} takes a vector, and this is a number.", name));
        return {function.build(graph, arguments[0].parts, arguments.back().parts), offset};
    }
    if (name == "length" || name == "mag")
        throw Mistake(offset, "the length of a vector is written norm(v).");
    Mistake mistake(offset, fmt::format("unknown function \"{}\".", name));
    mistake.unknown_name = name;
    mistake.known_names = function_names();
    throw Mistake(mistake);
}

}  // namespace springtide::expression
