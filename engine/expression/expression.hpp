// The language of docs/expressions.md. Text is parsed and checked into a list of scalar operations
// with no loop, no call and no memory but its inputs. Nothing of the text is kept.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace springtide::expression {

constexpr std::size_t most_characters = 4000;
constexpr std::size_t most_depth = 40;
constexpr std::size_t most_operations = 500;

// A comparison gives 1 or 0, and whatever is not 0 is true.
enum class Operation : std::uint8_t {
    constant,
    input,
    // Of one operand.
    negate,
    abs,
    floor,
    sqrt,
    exp,
    log,
    sin,
    cos,
    tan,
    asin,
    acos,
    atan,
    sinh,
    cosh,
    tanh,
    // Of two.
    add,
    subtract,
    multiply,
    divide,
    power,
    atan2,
    min,
    max,
    less,
    less_equal,
    equal,
    both,
    either,
    // Of three: the second if the first is true, and else the third.
    choose,
};

constexpr int operand_count(Operation operation) {
    if (operation < Operation::negate) return 0;
    if (operation < Operation::add) return 1;
    return operation < Operation::choose ? 2 : 3;
}

struct Node {
    Operation operation = Operation::constant;
    std::array<std::uint32_t, 3> operands{};  // earlier nodes
    double value = 0;                         // of a constant
    std::uint32_t slot = 0;                   // of an input
};

// A name for one of the values that an expression is given, or for three in a row.
struct Variable {
    std::string name;  // it may have dots; one with other marks is written between backticks
    std::uint32_t slot = 0;
    bool is_vector = false;
};

// what() gives the cause alone. For a name that is not known, the caller can add the nearest.
class Mistake : public std::runtime_error {
  public:
    Mistake(std::size_t at, const std::string& cause) : std::runtime_error(cause), offset(at) {}

    std::size_t offset;  // in bytes, from the start of the text
    std::string unknown_name;
    std::vector<std::string> known_names;
};

struct Expression {
    std::vector<Node> nodes;
    std::vector<std::uint32_t> results;  // one node for a number, and three for a vector

    [[nodiscard]] bool is_vector() const { return results.size() == 3; }
    // Whether it is a comparison, or several that `and`, `or` and `not` join.
    [[nodiscard]] bool is_condition() const;
    [[nodiscard]] bool uses(std::uint32_t slot) const;

    // The first result. `inputs` has a value for each slot.
    [[nodiscard]] double evaluate(std::span<const double> inputs) const;
    // Every result.
    void evaluate(std::span<const double> inputs, std::span<double> outputs) const;

    // Exact wherever there is one. A jump adds nothing to it.
    [[nodiscard]] Expression derivative(std::uint32_t slot) const;
};

// Throws a Mistake. A variable hides a constant of the same name.
Expression parse(std::string_view text, std::span<const Variable> variables);

// Whether this is a function, a constant or a word of the language.
bool is_reserved(std::string_view name);
// Letters, digits and underscores, with no digit first.
bool is_plain_name(std::string_view name);

// What an operation that has operands gives.
double apply(Operation operation, double a, double b = 0, double c = 0);

}  // namespace springtide::expression
