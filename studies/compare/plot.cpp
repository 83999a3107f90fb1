#include "studies/compare/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "engine/io/chart/charts.hpp"
#include "engine/io/text/markup.hpp"

namespace springtide {
namespace {

// In pixels, within a panel.
constexpr int panel_width = 470;
constexpr int panel_height = 310;
constexpr double left = 80;
constexpr double right = panel_width - 22;
constexpr double top = 66;
constexpr double bottom = panel_height - 46;
constexpr double unseen = 0.25;  // how far a thinned line may stray

constexpr std::array expected_colours{"#1c2530", "#8a4fb0", "#7a6a3a"};
constexpr const char* faint = R"( fill="#5b6672")";

using Point = std::array<double, 2>;

class Axis {
  public:
    // From `least` to `most`, or with `round_out` to the ticks beyond them.
    Axis(double least, double most, bool round_out) : least_(least), most_(most) {
        if (least > most) least_ = most_ = 0;
        const double size = std::max(std::abs(least_), std::abs(most_));
        if (most_ - least_ <= std::max(1e-9 * size, 1e-300)) {
            const double margin = size > 1e-300 ? size / 10 : 1;
            least_ -= margin;
            most_ += margin;
        }
        const double rough = most_ / 6 - least_ / 6;
        const double decade = std::pow(10, std::floor(std::log10(rough)));
        for (const double multiple : {10, 5, 2, 1}) {
            if (multiple * decade >= rough * 0.999) step_ = multiple * decade;
        }
        if (!round_out) return;
        // A little noise below zero is not worth a whole step.
        least_ = std::min(least_, step_ * std::floor(least_ / step_ + 0.2));
        most_ = std::max(most_, step_ * std::ceil(most_ / step_ - 0.2));
    }

    [[nodiscard]] double share(double value) const { return (value - least_) / (most_ - least_); }

    [[nodiscard]] std::vector<double> ticks() const {
        std::vector<double> values;
        const double first = std::ceil(least_ / step_ - 0.01);
        for (int k = 0; k < 12 && first + k <= most_ / step_ + 0.01; ++k)
            values.push_back((first + k) * step_);
        return values;
    }

  private:
    double least_;
    double most_;
    double step_ = 1;
};

std::size_t size_of(const Trace& trace) { return std::min(trace.x.size(), trace.y.size()); }

Axis axis_of(const Figure& figure, std::vector<double> Trace::*values) {
    double least = INFINITY;
    double most = -least;
    for (const Trace& trace : figure.traces) {
        for (std::size_t k = 0; k < size_of(trace); ++k) {
            if (!std::isfinite(trace.x[k]) || !std::isfinite(trace.y[k])) continue;
            least = std::min(least, (trace.*values)[k]);
            most = std::max(most, (trace.*values)[k]);
        }
    }
    return {least, most, values == &Trace::y};
}

// The ends, and the highest and lowest point in each column of pixels, so that no peak is lost.
std::vector<Point> extremes_of(const std::vector<Point>& points) {
    std::vector<Point> kept{points.front()};
    for (auto first = points.begin(); first != points.end();) {
        const auto last = std::find_if(first, points.end(), [&](const Point& point) {
            return std::floor(point[0]) != std::floor((*first)[0]);
        });
        const auto ends = std::minmax_element(
            first, last, [](const Point& a, const Point& b) { return a[1] < b[1]; });
        kept.push_back(*std::min(ends.first, ends.second));
        kept.push_back(*std::max(ends.first, ends.second));
        first = last;
    }
    kept.push_back(points.back());
    return kept;
}

// Douglas and Peucker (1973), with distances taken upwards. It adds all but the first point.
void simplify(std::span<const Point> points, std::vector<Point>& kept) {
    const Point& a = points.front();
    const Point& b = points.back();
    std::size_t worst = 0;
    double furthest = unseen;
    for (std::size_t k = 1; k + 1 < points.size(); ++k) {
        const double share = a[0] == b[0] ? 0 : (points[k][0] - a[0]) / (b[0] - a[0]);
        const double distance = std::abs(points[k][1] - std::lerp(a[1], b[1], share));
        if (distance > furthest) worst = k;
        furthest = std::max(furthest, distance);
    }
    if (worst == 0) return kept.push_back(b);
    simplify(points.first(worst + 1), kept);
    simplify(points.subspan(worst), kept);
}

// Paths are in whole tenths of a pixel, and lines in relative moves, which halves their size.
long tenths(double pixels) { return std::lround(10 * pixels); }

std::string line_path(const std::vector<Point>& points) {
    std::vector<Point> kept{points.front()};
    simplify(extremes_of(points), kept);
    std::string path = fmt::format("M{} {}l", tenths(kept[0][0]), tenths(kept[0][1]));
    for (std::size_t k = 1; k < kept.size(); ++k) {
        for (int axis = 0; axis < 2; ++axis) {
            const long move = tenths(kept[k][axis]) - tenths(kept[k - 1][axis]);
            path += fmt::format("{}{}", move < 0 || path.back() == 'l' ? "" : " ", move);
        }
    }
    return path;
}

// A line of no length with round caps is a dot. One that would hide under another is left out.
std::string dots_path(const std::vector<Point>& points) {
    std::set<std::pair<long, long>> taken;
    std::string path;
    for (const Point& point : points) {
        if (taken.emplace(std::lround(point[0] / 2), std::lround(point[1] / 2)).second)
            path += fmt::format("M{} {}h0", tenths(point[0]), tenths(point[1]));
    }
    return path;
}

std::string stroked(const std::string& path, const char* colour, double width) {
    return fmt::format(R"svg(<path transform="scale(.1)" stroke="{}" stroke-width="{}" d="{}"/>)svg"
                       "\n",
                       colour, tenths(width), path);
}

// With its sample for the legend, which starts at `key`.
std::string draw(const Trace& trace, const Axis& across, const Axis& up, const char* colour,
                 Point key) {
    std::vector<Point> points;
    std::vector<std::vector<Point>> pieces(1);
    for (std::size_t k = 0; k < size_of(trace); ++k) {
        const Point point{std::lerp(left, right, across.share(trace.x[k])),
                          std::lerp(bottom, top, up.share(trace.y[k]))};
        if (std::isfinite(point[0]) && std::isfinite(point[1])) {
            points.push_back(point);
            pieces.back().push_back(point);
        } else if (!pieces.back().empty()) {
            pieces.emplace_back();
        }
    }
    const auto before = [](const Point& a, const Point& b) { return a[0] < b[0]; };
    const bool ordered = std::is_sorted(points.begin(), points.end(), before) ||
                         std::is_sorted(points.rbegin(), points.rend(), before);
    const bool few =
        trace.expected ? points.size() <= 40 && points.size() != 2 : points.size() <= 3;
    if (few || !ordered) {
        const double size = points.size() > 40 ? 4.5 : 6;
        return stroked(dots_path(points) + dots_path({{key[0] + 10, key[1]}}), colour, size);
    }
    pieces.push_back({key, {key[0] + 16, key[1]}});
    std::string path;
    for (const std::vector<Point>& piece : pieces) {
        if (!piece.empty()) path += line_path(piece);
    }
    return stroked(path, colour, trace.expected ? 1 : 2);
}

// Squeezed, if by a guess at its width it would not fit.
std::string fitted_text(double x, double y, const std::string& text, double room, double letter,
                        std::string more) {
    if (letter * double(text.size()) > room)
        more += fmt::format(R"( textLength="{:.0f}" lengthAdjust="spacingAndGlyphs")", room);
    return svg_text(x, y, "start", text, more);
}

std::string draw(const Panel& panel) {
    const Figure& figure = panel.figure;
    const Axis across = axis_of(figure, &Trace::x);
    const Axis up = axis_of(figure, &Trace::y);
    std::string svg =
        fitted_text(8, 18, panel.title, right, 7.6, R"( font-weight="bold" font-size="13")");
    svg += fitted_text(8, 35, panel.note, right, 6.2, faint);
    for (const double tick : across.ticks()) {
        const double x = std::lerp(left, right, across.share(tick));
        svg += svg_stroke(x, top, x, bottom, "#e4e8ec");
        svg += svg_text(x, bottom + 16, "middle", fmt::format("{:.10g}", tick));
    }
    for (const double tick : up.ticks()) {
        const double y = std::lerp(bottom, top, up.share(tick));
        svg += svg_stroke(left, y, right, y, tick == 0 ? "#aab2bb" : "#e4e8ec");
        svg += svg_text(left - 6, y + 4, "end", fmt::format("{:.10g}", tick));
    }
    svg += svg_text((left + right) / 2, bottom + 34, "middle", figure.x_label);
    svg += svg_text(-(top + bottom) / 2, 17, "middle", figure.y_label,
                    R"svg( transform="rotate(-90)")svg");

    // What is expected goes on top, as the thinner line.
    std::string traces;
    Point key{left, top - 13};
    const double room = (right - left) / double(std::max<std::size_t>(1, figure.traces.size()));
    for (const bool expected : {false, true}) {
        std::size_t count = 0;
        for (const Trace& trace : figure.traces) {
            if (trace.expected != expected) continue;
            const char* colour = expected ? expected_colours[count % expected_colours.size()]
                                          : chart_colours[count % chart_colours.size()];
            traces += draw(trace, across, up, colour, key);
            svg += fitted_text(key[0] + 21, key[1] + 4, trace.name, room - 26, 6.2, "");
            key[0] += std::min(room, 38 + 6.6 * double(trace.name.size()));
            ++count;
        }
    }
    return fmt::format(
        "{}\n"
        R"(<g fill="none" stroke-linecap="round" stroke-linejoin="round">{}</g>)",
        svg, traces);
}

}  // namespace

std::string plot_svg(const std::vector<Panel>& panels, const std::string& caption) {
    const std::size_t width = panels.size() > 1 ? 2 * panel_width : panel_width;
    const std::size_t height = (panels.size() + 1) / 2 * panel_height + (caption.empty() ? 0 : 24);
    std::string svg = fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{0}" width="{1}" height="{2}" viewBox="0 0 {1} {2}" font-family="sans-serif" font-size="12" fill="#1c2530">)"
        "\n"
        R"(<rect width="{1}" height="{2}" fill="#fff"/>)"
        "\n",
        escape_markup(caption.empty() && !panels.empty() ? panels[0].title : caption), width,
        height);
    for (std::size_t k = 0; k < panels.size(); ++k) {
        svg += fmt::format("<g transform=\"translate({} {})\">{}</g>\n", k % 2 * panel_width,
                           k / 2 * panel_height, draw(panels[k]));
    }
    if (!caption.empty())
        svg += fitted_text(8, double(height) - 10, caption, double(width) - 16, 6.2, faint);
    return svg.append("</svg>\n");
}

}  // namespace springtide
