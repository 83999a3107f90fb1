// Recursive descent, one function for each level of precedence. Vectors are taken apart here.
#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "engine/expression/functions.hpp"
#include "engine/expression/tokens.hpp"

namespace springtide::expression {
namespace {

class Parser {
  public:
    Parser(std::string_view text, std::span<const Variable> variables)
        : tokens_(tokens_of(text)), variables_(variables) {}

    Expression whole() {
        while (peek().kind == Token::Kind::name && is(tokens_[next_ + 1], "=")) definition();
        const Value value = disjunction();
        if (peek().kind != Token::Kind::end) fail_after_value("an operator or the end");
        return graph_.finish(value.parts);
    }

  private:
    static bool is(const Token& token, std::string_view symbol) {
        return token.kind == Token::Kind::symbol && token.text == symbol;
    }
    [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
    const Token* accept(std::initializer_list<std::string_view> symbols) {
        for (const std::string_view symbol : symbols)
            if (is(peek(), symbol)) return &tokens_[next_++];
        return nullptr;
    }
    void expect(std::string_view symbol) {
        if (!accept({symbol})) fail_after_value(fmt::format("\"{}\"", symbol));
    }

    [[noreturn]] void fail(std::string_view wanted, std::string_view hint = "") const {
        const std::string found = peek().kind == Token::Kind::end
                                      ? "the expression ends"
                                      : fmt::format("found \"{}\"", peek().text);
        throw Mistake(peek().offset, fmt::format("expected {}, but {}.{}", wanted, found, hint));
    }
    [[noreturn]] void fail_after_value(std::string_view wanted) const {
        if (is(peek(), "=")) fail(wanted, " A comparison is written ==.");
        const bool is_operand = peek().kind == Token::Kind::name ||
                                peek().kind == Token::Kind::number || is(peek(), "(");
        fail(wanted, is_operand ? " A product needs its *." : "");
    }

    [[nodiscard]] Value checked(Value value, const Token& at) const {
        if (!graph_.has_only_finite_constants())
            throw Mistake(at.offset, fmt::format("\"{}\" gives no finite number here.", at.text));
        if (graph_.size() > most_operations)
            throw Mistake(at.offset, fmt::format("an expression may have {} operations at most.",
                                                 most_operations));
        return value;
    }

    static Graph::Id number(const Value& value, const Token& at) {
        if (value.is_vector())
            throw Mistake(at.offset, fmt::format("\"{}\" takes numbers, not a vector. Use norm(v), "
                                                 "or a component such as v.x.",
                                                 at.text));
        return value.parts[0];
    }

    Value of_numbers(Operation operation, const Value& a, const Value& b, const Token& at) {
        return checked({{graph_.make(operation, number(a, at), number(b, at))}, a.offset}, at);
    }
    Value denial(const Value& value, const Token& at) {
        return of_numbers(Operation::equal, value, {{graph_.constant(0)}}, at);
    }
    Value of_components(Operation operation, const Value& a, const Value& b, const Token& at) {
        Value result{a.is_vector() ? a.parts : b.parts, a.offset};
        for (std::size_t k = 0; k < result.parts.size(); ++k)
            result.parts[k] = graph_.make(operation, a.component(k), b.component(k));
        return checked(result, at);
    }

    void definition() {
        const Token& name = tokens_[next_];
        if (is_reserved(name.text) || find(name.text))
            throw Mistake(name.offset, fmt::format("\"{}\" has a meaning already. To compare it, "
                                                   "write ==.",
                                                   name.text));
        next_ += 2;
        const Value value = disjunction();
        if (!accept({";"})) fail("\";\" after a definition");
        defined_.emplace(name.text, value.parts);
    }

    Value disjunction() {
        Value value = conjunction();
        while (const Token* at = accept({"or"}))
            value = of_numbers(Operation::either, value, conjunction(), *at);
        return value;
    }

    Value conjunction() {
        Value value = negation();
        while (const Token* at = accept({"and"}))
            value = of_numbers(Operation::both, value, negation(), *at);
        return value;
    }

    Value negation() {
        const std::size_t first = next_;
        while (is(peek(), "not")) ++next_;
        const std::size_t last = next_;
        Value value = comparison();
        for (std::size_t k = last; k-- > first;) value = denial(value, tokens_[k]);
        return value;
    }

    // a < b < c means a < b and b < c.
    Value comparison() {
        Value left = sum();
        std::optional<Value> all;
        while (const Token* at = accept({"<", "<=", ">", ">=", "==", "!="})) {
            const Value right = sum();
            const bool is_order = at->text[0] == '<' || at->text[0] == '>';
            const Operation order = at->text.size() == 1 ? Operation::less : Operation::less_equal;
            Value holds = at->text[0] == '>'
                              ? of_numbers(order, right, left, *at)
                              : of_numbers(is_order ? order : Operation::equal, left, right, *at);
            if (at->text == "!=") holds = denial(holds, *at);
            all = all ? of_numbers(Operation::both, *all, holds, *at) : holds;
            left = right;
        }
        return all.value_or(left);
    }

    Value sum() {
        Value value = product();
        while (const Token* at = accept({"+", "-"})) {
            const Value other = product();
            if (value.is_vector() != other.is_vector())
                throw Mistake(at->offset, fmt::format("\"{}\" has a vector on one side and a "
                                                      "number on the other.",
                                                      at->text));
            value = of_components(is(*at, "+") ? Operation::add : Operation::subtract, value, other,
                                  *at);
        }
        return value;
    }

    Value product() {
        Value value = signed_power();
        while (const Token* at = accept({"*", "/"})) {
            const Value other = signed_power();
            if (is(*at, "/") && other.is_vector())
                throw Mistake(at->offset, "nothing can be divided by a vector.");
            if (value.is_vector() && other.is_vector())
                throw Mistake(at->offset, "a product of vectors is dot(a, b) or cross(a, b).");
            value = of_components(is(*at, "*") ? Operation::multiply : Operation::divide, value,
                                  other, *at);
        }
        return value;
    }

    // Every way to nest passes through here.
    Value signed_power() {
        if (++depth_ > most_depth)
            throw Mistake(peek().offset,
                          fmt::format("an expression may nest {} deep at most.", most_depth));
        Value value;
        if (const Token* sign = accept({"-", "+"})) {
            value = signed_power();
            if (is(*sign, "-")) value = of_components(Operation::negate, value, value, *sign);
            value.offset = sign->offset;
        } else {
            value = operand();
            if (accept({"."})) value = component_of(value);
            if (const Token* at = accept({"^"}))
                value = of_numbers(Operation::power, value, signed_power(), *at);
        }
        --depth_;
        return value;
    }

    Value component_of(const Value& vector) {
        if (!vector.is_vector()) throw Mistake(peek().offset, "a number has no components.");
        const std::size_t axis = std::string_view("xyz").find(peek().text);
        if (peek().text.size() != 1 || axis > 2) fail("x, y or z");
        ++next_;
        return {{vector.parts[axis]}, vector.offset};
    }

    std::vector<Value> list(std::string_view closing) {
        std::vector<Value> values;
        if (accept({closing})) return values;
        do values.push_back(disjunction());
        while (accept({","}));
        expect(closing);
        return values;
    }

    Value operand() {
        const Token& token = peek();
        if (accept({"("})) {
            const Value inner = disjunction();
            expect(")");
            return {inner.parts, token.offset};
        }
        if (accept({"["})) {
            Value vector{{}, token.offset};
            for (const Value& part : list("]")) vector.parts.push_back(number(part, token));
            if (!vector.is_vector()) throw Mistake(token.offset, "a vector has three components.");
            return vector;
        }
        if (token.kind != Token::Kind::number && token.kind != Token::Kind::name)
            fail("a number, a name or a bracket");
        ++next_;
        if (token.kind == Token::Kind::number)
            return checked({{graph_.constant(token.value)}, token.offset}, token);
        if (accept({"("})) return checked(call(graph_, token.text, token.offset, list(")")), token);
        return checked({named(token), token.offset}, token);
    }

    std::optional<std::vector<Graph::Id>> find(std::string_view name) {
        if (const auto found = defined_.find(name); found != defined_.end()) return found->second;
        for (const Variable& variable : variables_) {
            if (variable.name != name) continue;
            std::vector<Graph::Id> parts(variable.is_vector ? 3 : 1);
            for (std::uint32_t k = 0; k < parts.size(); ++k)
                parts[k] = graph_.input(variable.slot + k);
            return parts;
        }
        if (name == "pi") return std::vector{graph_.constant(std::numbers::pi)};
        return std::nullopt;
    }

    std::vector<Graph::Id> named(const Token& token) {
        const std::string_view name = token.text;
        if (const auto parts = find(name)) return *parts;
        if (name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z"))
            if (const auto parts = find(name.substr(0, name.size() - 2))) {
                if (parts->size() == 3) return {(*parts)[std::size_t(name.back() - 'x')]};
                throw Mistake(token.offset + name.size() - 1, "a number has no components.");
            }
        if (is_reserved(name))
            throw Mistake(token.offset, fmt::format("{0} is a function. Write {0}(...).", name));
        Mistake mistake(token.offset, fmt::format("unknown name \"{}\".", name));
        mistake.unknown_name = name;
        for (const auto& entry : defined_) mistake.known_names.emplace_back(entry.first);
        for (const Variable& variable : variables_) mistake.known_names.push_back(variable.name);
        mistake.known_names.emplace_back("pi");
        throw Mistake(mistake);
    }

    std::vector<Token> tokens_;
    std::span<const Variable> variables_;
    std::map<std::string_view, std::vector<Graph::Id>> defined_;
    Graph graph_;
    std::size_t next_ = 0;
    std::size_t depth_ = 0;
};

}  // namespace

bool is_reserved(std::string_view name) {
    const std::vector<std::string> functions = function_names();
    return name == "pi" || name == "and" || name == "or" || name == "not" ||
           std::find(functions.begin(), functions.end(), name) != functions.end();
}

Expression parse(std::string_view text, std::span<const Variable> variables) {
    return Parser(text, variables).whole();
}

}  // namespace springtide::expression
