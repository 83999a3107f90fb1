#include "engine/io/chart/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/io/text/markup.hpp"

namespace springtide {
namespace {

constexpr int width = 460;

constexpr const char* style = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2530; background: #fff; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #d8dde3 }
blockquote { margin: 1rem 0; padding: .6rem 1rem; background: #eef4f9; border-left: 4px solid #2a78b5; font-size: 1.05rem }
table { border-collapse: collapse; margin: 1rem 0; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .8rem; text-align: right; border-bottom: 1px solid #e4e8ec }
th:first-child, td:first-child, td[colspan] { text-align: left }
svg { max-width: 100%; margin: .5rem 1rem .5rem 0; vertical-align: top; font-size: 12px }
)";

std::string framed(const std::string& title, int height, const std::string& content) {
    return fmt::format(
        R"(<svg role="img" aria-label="{0}" width="{1}" height="{2}" viewBox="0 0 {1} {2}">{3}{4}</svg>)"
        "\n",
        escape_markup(title), width, height,
        svg_text(0, 14, "start", title, R"( font-weight="bold")"), content);
}

}  // namespace

std::string svg_text(double x, double y, const char* anchor, const std::string& text,
                     const std::string& more) {
    return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y, anchor,
                       more, escape_markup(text));
}

std::string svg_stroke(double x1, double y1, double x2, double y2, const char* colour) {
    return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", x1, y1, x2, y2,
                       colour);
}

std::string bar_chart(const std::string& title, const std::vector<Bar>& bars, bool logarithmic) {
    const auto size_of = [&](double value) { return logarithmic ? std::log1p(value) : value; };
    double most = 1e-300;
    std::size_t letters = 0;
    for (const Bar& bar : bars) {
        most = std::max(most, size_of(bar.value + bar.spread / 2));
        letters = std::max(letters, bar.label.size());
    }
    const double left = 12 + 6.5 * double(letters);
    const int pitch = bars.size() > 8 ? 16 : 26;
    const auto x_of = [&](double value) {
        return left + (width - left - 100) * size_of(std::max(0.0, value)) / most;
    };
    std::string content;
    int top = 24;
    for (const Bar& bar : bars) {
        const double middle = top + pitch * 0.4;
        content += svg_text(left - 6, middle + 4, "end", bar.label);
        content += fmt::format(
            R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{:.1f}" fill="{}"/>)", left, top,
            x_of(bar.value) - left, pitch * 0.8, chart_colours[bar.colour % chart_colours.size()]);
        if (bar.spread > 0)
            content += svg_stroke(x_of(bar.value - bar.spread / 2), middle,
                                  x_of(bar.value + bar.spread / 2), middle, "#000");
        content += svg_text(x_of(bar.value + bar.spread / 2) + 6, middle + 4, "start", bar.note);
        top += pitch;
    }
    return framed(title, top + 4, content);
}

std::string line_chart(const std::string& across, const std::string& up,
                       const std::vector<Line>& lines) {
    constexpr int height = 300;
    constexpr std::array<double, 2> from{56, height - 40};
    constexpr std::array<double, 2> to{width - 60, 28};
    std::array<int, 2> least{100, 100};  // Both are powers of ten.
    std::array<int, 2> most{-100, -100};
    for (const Line& line : lines) {
        for (const auto& point : line.points) {
            for (int axis = 0; axis < 2; ++axis) {
                least[axis] = std::min(least[axis], int(std::floor(std::log10(point[axis]))));
                most[axis] = std::max(most[axis], int(std::floor(std::log10(point[axis]))) + 1);
            }
        }
    }
    const auto at = [&](int axis, double power) {
        return std::lerp(from[axis], to[axis], (power - least[axis]) / (most[axis] - least[axis]));
    };
    std::string content = svg_text((from[0] + to[0]) / 2, height - 4, "middle", across);
    for (int power = least[0]; power <= most[0]; ++power) {
        content += svg_stroke(at(0, power), from[1], at(0, power), to[1], "#e4e8ec");
        content += svg_text(at(0, power), from[1] + 16, "middle",
                            fmt::format("{:.10g}", std::pow(10, power)));
    }
    for (int power = least[1]; power <= most[1]; ++power) {
        content += svg_stroke(from[0], at(1, power), to[0], at(1, power), "#e4e8ec");
        content += svg_text(from[0] - 6, at(1, power) + 4, "end",
                            fmt::format("{:g}", std::pow(10, power)));
    }
    for (std::size_t k = 0; k < lines.size(); ++k) {
        const char* colour = chart_colours[k % chart_colours.size()];
        std::string path;
        for (const auto& point : lines[k].points) {
            const double x = at(0, std::log10(point[0]));
            const double y = at(1, std::log10(point[1]));
            path += fmt::format("{:.1f},{:.1f} ", x, y);
            content +=
                fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)", x, y, colour);
        }
        content += fmt::format(
            R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>)", path, colour);
        content += svg_text(to[0] + 8, to[1] + 10 + 16 * double(k), "start", lines[k].label,
                            fmt::format(R"( fill="{}")", colour));
    }
    return framed(up, height, content);
}

std::string html_text(const char* tag, const std::string& text) {
    return fmt::format("<{0}>{1}</{0}>\n", tag, escape_markup(text));
}

std::string html_table(const std::vector<std::vector<std::string>>& rows) {
    std::string html = "<table>\n";
    for (const auto& row : rows) {
        html += "<tr>";
        for (std::size_t k = 0; k < row.size(); ++k) {
            // The last cell of a short row takes the rest of it.
            const std::size_t span = k + 1 == row.size() ? rows[0].size() - k : 1;
            html += fmt::format("<{0}{1}>{2}</{0}>", &row == rows.data() ? "th" : "td",
                                span > 1 ? fmt::format(R"( colspan="{}")", span) : "",
                                escape_markup(row[k]));
        }
        html += "</tr>\n";
    }
    return html.append("</table>\n");
}

std::string html_page(const std::string& title, const std::string& body) {
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" "
        "content=\"width=device-width\">\n{}<style>{}</style>\n</head>\n<body>\n{}{}</body>\n</"
        "html>\n",
        html_text("title", title), style, html_text("h1", title), body);
}

}  // namespace springtide
