// Small charts as SVG, and the page that holds them. Every string is taken as plain text.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace springtide {

// `more` is further attributes, as markup, with a space before each.
std::string svg_text(double x, double y, const char* anchor, const std::string& text,
                     const std::string& more = "");
std::string svg_stroke(double x1, double y1, double x2, double y2, const char* colour);

inline constexpr std::array chart_colours{"#2a78b5", "#e08a1e", "#c4503f", "#3f9b6b"};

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
