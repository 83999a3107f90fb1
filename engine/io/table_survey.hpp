// Works out from its first rows how a table of numbers is divided.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace springtide::table_survey {

struct Row {
    std::vector<std::string> fields;
    std::size_t line;
};

bool is_number(std::string_view field, char delimiter);

std::vector<Row> first_rows(std::string_view text, char delimiter, const std::string& name);

// The delimiter that shows the most numbers. In a tie, the one that is least often anything else.
char delimiter_of(std::string_view text, const std::string& name);

}  // namespace springtide::table_survey
