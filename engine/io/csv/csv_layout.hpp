// Works out from its first rows how a table of numbers is divided, and where its rows begin.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/io/text/fields.hpp"

namespace springtide {

// Whether a cell is empty, or says that it has no value.
bool is_missing(std::string_view field);

// With or without brackets round it. A dash stands for none.
std::string_view unit_in(std::string_view cell);

struct CsvLayout {
    // Throws InputError if the table is empty.
    CsvLayout(std::string_view text, const std::string& name);

    // It gives the lines above `first_line` too.
    [[nodiscard]] RowReader rows_of(std::string_view text, const std::string& name) const;

    char delimiter;
    std::size_t width = 0;
    std::size_t first_line = 0;   // of data
    std::size_t header_line = 0;  // 0 if there is none, or it is a comment
    std::vector<std::string> headings;
    std::vector<std::string> units;  // the row under the header
    std::vector<bool> numeric;       // for each column, whether it has numbers
    // The line of a row, if its one column of numbers such as 1,2 could as well be two columns.
    std::size_t doubtful_pair = 0;
};

}  // namespace springtide
