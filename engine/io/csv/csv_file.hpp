// Reads columns of numbers from a table as people save it: with commas, semicolons, tabs, bars or
// spaces, decimal commas, titles above the header, and empty rows.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/io/csv/csv_layout.hpp"
#include "engine/io/csv/units.hpp"

namespace springtide {

class CsvFile {
  public:
    struct Columns {
        std::vector<std::vector<double>> values;  // NaN where a cell is empty or says NA
        std::vector<std::size_t> lines;           // of each row
    };

    // Everything here throws InputError with the place and the cause.
    explicit CsvFile(const std::filesystem::path& path);

    [[nodiscard]] std::size_t width() const { return layout_.width; }
    [[nodiscard]] bool has_numbers_in(std::size_t column) const { return layout_.numeric[column]; }
    // Empty if the table has no header.
    [[nodiscard]] const std::vector<std::string>& headings() const { return layout_.headings; }
    // A column's name, and its unit from beside the name or else from the row under the header.
    [[nodiscard]] Heading heading(std::size_t column) const;
    [[nodiscard]] std::string_view unit_under(std::size_t column) const;
    // What turns a column's values into this unit; 1 if it gives none.
    [[nodiscard]] double factor_to(std::string_view base, std::size_t column) const;
    // The first column with this name, in any case and with any unit.
    [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
    // A column by its name, in any case, or by its number from 1.
    [[nodiscard]] std::size_t column(std::string_view name) const;
    [[nodiscard]] bool has_column(std::string_view name) const;
    [[nodiscard]] Columns read(const std::vector<std::size_t>& columns) const;

  private:
    void check_width(const RowReader& reader) const;

    std::string name_;
    std::string text_;
    CsvLayout layout_{text_, name_};
};

}  // namespace springtide
