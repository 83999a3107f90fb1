// Reads columns of numbers from a table as people save it: with commas, semicolons, tabs, bars or
// spaces, decimal commas, titles above the header, and empty rows.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace springtide {

class TableFile {
  public:
    struct Columns {
        std::vector<std::vector<double>> values;  // NaN where a cell is empty or says NA
        std::vector<std::uint32_t> lines;         // of each row
    };

    // Everything here throws InputError with the place and the cause.
    explicit TableFile(const std::filesystem::path& path);

    [[nodiscard]] std::size_t width() const { return width_; }
    // Both are empty if the table has none. The units are the row of text under the header.
    [[nodiscard]] const std::vector<std::string>& headings() const { return headings_; }
    [[nodiscard]] const std::vector<std::string>& units() const { return units_; }
    // A column by its name, in any case, or by its number from 1.
    [[nodiscard]] std::size_t column(std::string_view name) const;
    [[nodiscard]] bool has_column(std::string_view name) const;
    [[nodiscard]] Columns read(const std::vector<std::size_t>& columns) const;

  private:
    void find_header();
    void find_header_in_comments();

    std::string name_;
    std::string text_;
    char delimiter_ = ',';
    std::size_t width_ = 0;
    std::size_t first_line_ = 0;  // of data
    std::vector<std::string> headings_;
    std::vector<std::string> units_;
    bool commented_header_ = false;
};

}  // namespace springtide
