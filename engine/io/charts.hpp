// Small charts as SVG, and the page that holds them. Every string is taken as plain text.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace springtide {

struct Bar {
    std::string label;
    double value = 0;
    double spread = 0;  // drawn as a whisker about the bar's end
    std::string note;   // beside it
    int colour = 0;
};

// Horizontal bars from zero. If `logarithmic`, they are counts, and their lengths go by the
// logarithm.
std::string bar_chart(const std::string& title, const std::vector<Bar>& bars,
                      bool logarithmic = false);

struct Line {
    std::string label;
    std::vector<std::array<double, 2>> points;  // both above zero
};

// Both axes are logarithmic.
std::string line_chart(const std::string& across, const std::string& up,
                       const std::vector<Line>& lines);

// The first row is the header.
std::string html_table(const std::vector<std::vector<std::string>>& rows);
std::string html_text(const char* tag, const std::string& text);

// `body` is HTML.
std::string html_page(const std::string& title, const std::string& body);

}  // namespace springtide
