#pragma once

#include <fmt/format.h>

#include <map>

#include "engine/io/text/readable.hpp"

namespace springtide::commands {

// A row for each kernel, the slowest first, with its milliseconds in each column.
inline void add_kernel_rows(TextRows& rows,
                            const std::vector<std::map<std::string, double>>& columns,
                            int decimals) {
    std::map<std::string, double> totals;
    for (const auto& column : columns) {
        for (const auto& [name, milliseconds] : column) totals[name] += milliseconds;
    }
    std::multimap<double, std::string, std::greater<>> slowest;
    for (const auto& [name, total] : totals) slowest.emplace(total, name);
    for (const auto& [total, name] : slowest) {
        std::vector<std::string>& row = rows.emplace_back(1, fmt::format("  {}", name));
        for (const auto& column : columns) {
            const auto found = column.find(name);
            row.push_back(found == column.end() ? "-"
                                                : fmt::format("{:.{}f}", found->second, decimals));
        }
    }
}

}  // namespace springtide::commands
