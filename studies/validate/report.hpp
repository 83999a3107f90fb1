// The checks of `validate` as a page and as plots.
#pragma once

#include <map>

#include "studies/compare/check.hpp"

namespace springtide {

// One HTML file that needs no other.
std::string validation_page(const std::vector<Check>& checks, const std::string& device,
                            const std::string& command);

// The SVG of each check that has a figure, by a file name that comes from the check's.
std::map<std::string, std::string> plot_files(const std::vector<Check>& checks);

}  // namespace springtide
