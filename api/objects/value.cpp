#include "include/springtide/value.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace springtide::api {
namespace {

std::string toml_string(const std::string& text) {
    std::string written(1, '"');
    for (const char c : text) {
        const auto code = static_cast<unsigned char>(c);
        if (code < 0x20 || code == 0x7f) {
            written += fmt::format("\\u{:04x}", code);
            continue;
        }
        if (c == '"' || c == '\\') written += '\\';
        written += c;
    }
    return written + '"';
}

std::string toml_key(const std::string& key) {
    const auto bare = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               c == '_' || c == '-';
    };
    return !key.empty() && std::all_of(key.begin(), key.end(), bare) ? key : toml_string(key);
}

}  // namespace

Value::Value(bool truth) : toml_(truth ? "true" : "false") {}
Value::Value(double number) : toml_(fmt::format("{}", number)) {}
Value::Value(std::int64_t number) : toml_(std::to_string(number)) {}
Value::Value(const std::string& text) : toml_(toml_string(text)) {}

Value::Value(const Table& table) : toml_("{"), sections_(1) {
    for (const auto& [key, value] : table) {
        const std::string entry = fmt::format("{} = {}", toml_key(key), value.toml_);
        toml_.append(toml_.size() == 1 ? " " : ", ").append(entry);
        sections_[0].append(entry).append(1, '\n');
    }
    toml_ += " }";
}

Value::Value(const std::vector<Value>& list) : toml_("["), is_list_(true) {
    for (const Value& item : list) {
        toml_.append(toml_.size() == 1 ? "" : ", ").append(item.toml_);
        if (!item.is_list_ && !item.sections_.empty()) sections_.push_back(item.sections_[0]);
    }
    toml_ += ']';
    if (sections_.size() != list.size()) sections_.clear();
}

std::string Value::document(const Table& tables) {
    std::string loose;  // After a heading, these would belong to its table.
    std::string headed;
    for (const auto& [key, value] : tables) {
        const std::string name = toml_key(key);
        if (value.sections_.empty()) loose += fmt::format("{} = {}\n", name, value.toml_);
        for (const std::string& lines : value.sections_) {
            headed += fmt::format("{}[{}]\n{}", headed.empty() ? "" : "\n",
                                  value.is_list_ ? fmt::format("[{}]", name) : name, lines);
        }
    }
    return loose + headed;
}

}  // namespace springtide::api
