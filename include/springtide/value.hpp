// The values of a scene, as a program writes them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "export.hpp"

namespace springtide::api {

class Value;

// Keys and their values, in order: Table{{"center", {0, 0, 1}}, {"radius", 0.1}}.
using Table = std::vector<std::pair<std::string, Value>>;

// Anything that TOML can say. Braces make a list.
class SPRINGTIDE_API Value {
  public:
    // NOLINTBEGIN(google-explicit-constructor): a table is written as literals.
    Value(bool truth);
    Value(double number);
    Value(std::int64_t number);
    template <class Whole, std::enable_if_t<std::is_integral_v<Whole>, int> = 0>
    Value(Whole number) : Value(std::int64_t(number)) {}
    Value(const std::string& text);
    Value(const char* text) : Value(std::string(text)) {}
    Value(const Table& table);
    Value(const std::vector<Value>& list);
    Value(std::initializer_list<Value> list) : Value(std::vector<Value>(list)) {}
    template <class Item>
    Value(const std::vector<Item>& list) : Value(std::vector<Value>(list.begin(), list.end())) {}
    template <class Item, std::size_t Count>
    Value(const std::array<Item, Count>& list)
        : Value(std::vector<Value>(list.begin(), list.end())) {}
    // NOLINTEND(google-explicit-constructor)

    // On one line.
    [[nodiscard]] const std::string& toml() const { return toml_; }

    // As a whole file, with a heading for each table and a line for each of its keys.
    static std::string document(const Table& tables);

  private:
    std::string toml_;
    bool is_list_ = false;
    std::vector<std::string> sections_;  // the lines of a table, or of each in a list of tables
};

}  // namespace springtide::api
