#include "engine/io/text/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/base/errors.hpp"
#include "engine/io/text/suggest.hpp"

namespace springtide {
namespace {

// As in 1,200 or 1.200.
bool may_group_thousands(std::string_view field, std::size_t mark) {
    const std::size_t first = std::min(field.find_first_of("0123456789"), mark);
    return field.size() == mark + 4 && mark > first && mark - first <= 3 && field[first] != '0' &&
           field.find_first_of("eE") == std::string_view::npos;
}

}  // namespace

bool is_spreadsheet_error(std::string_view field) {
    const auto begins_it = [&](const char* error) { return field.starts_with(error); };
    return std::ranges::any_of(std::array{"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!",
                                          "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!", "Err:5"},
                               begins_it);
}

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

// A comment's quotes need not pair, so this splits the line alone.
void RowReader::read_marked_line() {
    const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
    const std::string_view after = rest_.substr(line.size());
    if (is_marked_row && std::ranges::count(line, '"') % 2 == 0) {
        try {
            for (rest_ = line; !rest_.empty(); rest_.remove_prefix(at_delimiter() ? 1 : 0))
                read_field();
        } catch (const InputError&) {
            fields_.clear();
        }
        while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
        if (!fields_.empty() && !is_marked_row(*this)) fields_.clear();
    }
    rest_ = after;
}

bool RowReader::next() {
    fields_.clear();
    while (fields_.empty() && !rest_.empty()) {
        row_line_ = line_;
        skip_blanks();
        if ((rest_.starts_with('#') || rest_.starts_with('%')) && !is_spreadsheet_error(rest_))
            read_marked_line();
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
    const std::size_t mark = field.find_first_of(".,");
    if (mark == std::string_view::npos) return;
    const bool comma = field[mark] == ',';
    bool& decimal = comma ? decimal_comma_ : decimal_point_;
    if (decimal || !parse_number(field, true)) return;
    decimal = !may_group_thousands(field, mark);
    std::optional<Example>& example = comma ? comma_ : point_;
    if (!example) example = {reader.place(), std::string(field)};
}

void CommaUse::see_elsewhere(const CommaUse& other) {
    comma_elsewhere_ = comma_elsewhere_ || other.decimal_comma_;
    point_elsewhere_ = point_elsewhere_ || other.decimal_point_;
}

void CommaUse::check(char delimiter) const {
    if (point_ && (decimal_comma_ || (comma_elsewhere_ && !decimal_point_))) {
        throw InputError(point_->place,
                         fmt::format("the point in {} may group thousands, as the {} also has "
                                     "decimal commas. Save it with decimal points alone.",
                                     excerpt(point_->field), decimal_comma_ ? "column" : "table"));
    }
    if (!comma_ || decimal_comma_) return;
    if (!point_ && !point_elsewhere_ && (delimiter == ';' || comma_elsewhere_)) return;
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
