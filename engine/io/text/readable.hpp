// Numbers and tables for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace springtide {

// 1234567 as "1,234,567", and as "1.23 MB".
std::string with_commas(std::uint64_t number);
std::string in_bytes(std::size_t bytes);

// 0.012345 as "0.01235", but 12345.6 as "12346"; and as "1.23%".
std::string four_digits(double value);
std::string in_percent(double share);

// The first row is the header. The last cell of a short row takes the rest of it.
using TextRows = std::vector<std::vector<std::string>>;
std::string text_table(const TextRows& rows);

}  // namespace springtide
