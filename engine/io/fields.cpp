#include "engine/io/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/io/suggest.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

// A row whose first cell is a spreadsheet's error is data, and must not vanish.
bool starts_comment(std::string_view line) {
    for (const char* error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
        if (line.starts_with(error)) return false;
    }
    return line.starts_with('#') || line.starts_with('%');
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view no_break_space = "\xc2\xa0";
    for (std::size_t size = 0; size != text.size();) {
        size = text.size();
        text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
        text = text.substr(0, text.find_last_not_of(" \t") + 1);
        if (text.starts_with(no_break_space)) text.remove_prefix(no_break_space.size());
        if (text.ends_with(no_break_space)) text.remove_suffix(no_break_space.size());
    }
    return text;
}

std::string excerpt(std::string_view text) {
    std::size_t end = 60;
    if (text.size() <= end) return fmt::format("{:?}", text);
    while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // within a character
    return fmt::format("{:?}...", text.substr(0, end));
}

std::optional<double> parse_number(std::string_view text, bool decimal_comma) {
    constexpr std::string_view typeset_minus = "\xe2\x88\x92";
    const bool negated = text.starts_with(typeset_minus);
    if (negated || text.starts_with('+')) {
        text.remove_prefix(negated ? typeset_minus.size() : 1);
        if (text.starts_with('-')) return std::nullopt;
    }
    std::string respelt;
    if (decimal_comma && text.find(',') != std::string_view::npos) {
        respelt = text;
        respelt[text.find(',')] = '.';
        text = respelt;
    }
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return negated ? -value : value;
}

RowReader::RowReader(std::string_view text, char delimiter, std::string name)
    : rest_(text), delimiter_(delimiter), name_(std::move(name)) {}

std::string RowReader::place() const { return fmt::format("{}:{}", name_, row_line_); }

bool RowReader::at_line_end() const {
    return rest_.empty() || rest_.front() == '\n' || rest_.front() == '\r';
}

bool RowReader::at_delimiter() const {
    return rest_.starts_with(delimiter_) || (delimiter_ == ' ' && rest_.starts_with('\t'));
}

void RowReader::skip_blanks() {
    while (rest_.starts_with(' ') || (delimiter_ != '\t' && rest_.starts_with('\t')))
        rest_.remove_prefix(1);
}

void RowReader::read_field() {
    std::string& field = fields_.emplace_back();
    skip_blanks();
    // Two quotes in a row close and reopen, and stand for one.
    for (bool reopened = false; rest_.starts_with('"'); reopened = true) {
        const std::size_t close = rest_.find('"', 1);
        if (close == std::string_view::npos)
            throw InputError(place(), "a double quote is opened and never closed.");
        const std::string_view quoted = rest_.substr(1, close - 1);
        line_ += std::size_t(std::count(quoted.begin(), quoted.end(), '\n'));
        field.append(reopened ? 1 : 0, '"').append(quoted);
        rest_.remove_prefix(close + 1);
    }
    const char* const begin = rest_.data();
    while (!at_line_end() && !at_delimiter()) rest_.remove_prefix(1);
    field.append(begin, rest_.data());
    if (const std::string_view text = trimmed(field); text.size() != field.size())
        field = std::string(text);
}

bool RowReader::next() {
    fields_.clear();
    while (fields_.empty() && !rest_.empty()) {
        row_line_ = line_;
        skip_blanks();
        if (starts_comment(rest_)) {
            while (!at_line_end()) rest_.remove_prefix(1);
        }
        while (!at_line_end()) {
            read_field();
            if (at_delimiter()) rest_.remove_prefix(1);
        }
        rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest_.size()));
        ++line_;
        while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
    }
    return !fields_.empty();
}

void CommaUse::see(std::string_view field, const RowReader& reader) {
    if (!point_ && field.find('.') != std::string_view::npos)
        point_ = {reader.place(), std::string(field)};
    const std::size_t comma = field.find(',');
    if (comma == std::string_view::npos) return;
    if (!comma_) comma_ = {reader.place(), std::string(field)};
    const std::size_t sign = std::min(field.find_first_of("0123456789"), comma);
    decimal_ = decimal_ || field.size() != comma + 4 || comma == sign || comma - sign > 3 ||
               field.substr(sign).starts_with("0,");
}

void CommaUse::check(char delimiter) const {
    if (!comma_ || (!point_ && (decimal_ || delimiter == ';'))) return;
    if (point_ && decimal_) {
        throw InputError(point_->place,
                         fmt::format("the point in {} may group thousands, as the column also has "
                                     "decimal commas. Save it with decimal points alone.",
                                     excerpt(point_->field)));
    }
    throw InputError(comma_->place,
                     fmt::format("the comma in {} may be a decimal point or may group "
                                 "thousands. Save the column with decimal points alone.",
                                 excerpt(comma_->field)));
}

bool is_total_label(std::string_view field) {
    if (field.ends_with(':')) field.remove_suffix(1);
    return same_ignoring_case(field, "total") || same_ignoring_case(field, "grand total") ||
           same_ignoring_case(field, "sum");
}

}  // namespace springtide
