// Splits delimited text into rows of fields, and reads numbers as people write them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace springtide {

std::string_view trimmed(std::string_view text);

// For a message: in quotes, with control characters escaped, and cut short if it is long.
std::string excerpt(std::string_view text);

// The whole text as a number, which may have a plus sign or a typeset minus. With `decimal_comma`,
// "1,5" is one and a half.
std::optional<double> parse_number(std::string_view text, bool decimal_comma = false);

// Such as #DIV/0!.
bool is_spreadsheet_error(std::string_view field);

class RowReader {
  public:
    // A space as the delimiter stands for any run of spaces and tabs. `name` is for messages.
    RowReader(std::string_view text, char delimiter, std::string name);

    // Moves to the next row that has any text, or gives false at the end. Lines may end in LF, CRLF
    // or CR, and one that starts with # or % is a comment. A field in double quotes may hold
    // anything.
    bool next();

    // It is given the fields of each line that would be a comment, and says if that is a row.
    std::function<bool(const RowReader&)> is_marked_row;

    // Trimmed, and without the empty ones at the end of the row.
    [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }
    [[nodiscard]] std::size_t line() const { return row_line_; }
    [[nodiscard]] std::string place() const;  // "name:line"

  private:
    [[nodiscard]] bool at_line_end() const;
    [[nodiscard]] bool at_delimiter() const;
    void skip_blanks();
    void read_field();
    void read_marked_line();

    std::string_view rest_;
    char delimiter_;
    std::string name_;
    std::vector<std::string> fields_;
    std::size_t line_ = 1;
    std::size_t row_line_ = 0;
};

// Whether a comma in a column's numbers is a decimal point, which a single number may not show.
class CommaUse {
  public:
    void see(std::string_view field, const RowReader& reader);
    // The table's other columns show which mark its writer used.
    void see_elsewhere(const CommaUse& other);
    // Throws InputError if it may group thousands, or if a point may.
    void check(char delimiter) const;

  private:
    struct Example {
        std::string place, field;
    };
    std::optional<Example> comma_, point_;
    // Whether a number has that mark where it could not group thousands.
    bool decimal_comma_ = false, decimal_point_ = false;
    bool comma_elsewhere_ = false, point_elsewhere_ = false;
};

// Whether a row that starts so may be a spreadsheet's sum of the rows above.
bool is_total_label(std::string_view field);

}  // namespace springtide
