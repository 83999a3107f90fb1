// The picture of a drawing. Its marks are sized to show when the whole is in view.
#include <fmt/compile.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <numeric>

#include "engine/io/graph/drawing_file.hpp"
#include "engine/io/text/markup.hpp"

namespace springtide {
namespace {

constexpr double long_side = 1200;     // pixels
constexpr double dots_per_unit = 100;  // Coordinates are whole dots, which are short to write.
constexpr std::size_t most_labels = 200;

// Viewers stall on more elements than this, so beyond it marks are joined into paths.
constexpr std::size_t most_elements = 200'000;
constexpr std::size_t marks_in_a_path = 500;

class Picture {
  public:
    explicit Picture(const Drawing& drawing) : drawing_(drawing), graph_(drawing.graph) {
        for (const Eigen::Vector3d& point : drawing.points) box_.extend(point);
        const double size = std::max(box_.sizes().head<2>().maxCoeff(), 8.0) * dots_per_unit;
        pixel_ = size / long_side;
        radius_ = std::clamp(0.16 * dots_per_unit, 0.6 * pixel_, 7 * pixel_);
        font_ = graph_.names.size() <= most_labels
                    ? std::clamp(0.4 * dots_per_unit, 9 * pixel_, 18 * pixel_)
                    : 0;
        const double margin = 3 * radius_ + 16 * pixel_ + font_;
        const Eigen::Vector2d room = box_.sizes().head<2>() * dots_per_unit;
        Eigen::AlignedBox2d page(Eigen::Vector2d(-margin, -margin),
                                 Eigen::Vector2d(room.array() + margin));
        dots_.reserve(drawing.points.size());
        for (std::size_t node = 0; node < drawing.points.size(); ++node) {
            const Eigen::Vector3d& point = drawing.points[node];
            dots_.push_back({std::llrint((point.x() - box_.min().x()) * dots_per_unit),
                             std::llrint((box_.max().y() - point.y()) * dots_per_unit)});
            if (font_ == 0) continue;
            // Letters are about 0.6 of the font's size wide.
            const double half = 0.3 * font_ * double(label_of(node).size());
            for (const double side : {-half, half})
                page.extend(Eigen::Vector2d(double(dots_.back().x) + side, 0));
        }
        add("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0:.0f}\" height=\"{1:.0f}\" "
            "viewBox=\"{2:.0f} {3:.0f} {4:.0f} {5:.0f}\">\n<title>{6}</title>\n"
            "<rect x=\"{2:.0f}\" y=\"{3:.0f}\" width=\"{4:.0f}\" height=\"{5:.0f}\" "
            "fill=\"white\"/>\n",
            page.sizes().x() / pixel_, page.sizes().y() / pixel_, page.min().x(), page.min().y(),
            page.sizes().x(), page.sizes().y(), escape_markup(drawing.title));
        add_edges();
        graph_.names.size() <= most_elements ? add_circles() : add_specks();
        if (font_ > 0) add_labels();
        text += "</svg>\n";
    }

    std::string text;

  private:
    struct Dot {
        long long x, y;
    };

    template <class... Values>
    void add(fmt::format_string<Values...> format, Values&&... values) {
        fmt::format_to(std::back_inserter(text), format, std::forward<Values>(values)...);
    }

    // Lines from one dot to another, a few hundred to a path.
    template <class Ends>
    void add_paths(std::size_t count, Ends ends_of) {
        fmt::memory_buffer path;
        for (std::size_t first = 0; first < count; first += marks_in_a_path) {
            path.clear();
            for (std::size_t k = first; k < std::min(count, first + marks_in_a_path); ++k) {
                const auto [from, to] = ends_of(k);
                fmt::format_to(fmt::appender(path), FMT_COMPILE("M{} {}l{} {}"), from.x, from.y,
                               to.x - from.x, to.y - from.y);
            }
            text.append("<path d=\"").append(path.data(), path.size()).append("\"/>\n");
        }
    }

    void add_edges() {
        double length = 0;
        for (const Edge& edge : graph_.edges)
            length += (drawing_.points[edge.a] - drawing_.points[edge.b]).head<2>().norm() *
                      dots_per_unit;
        const double stroke = std::clamp(0.09 * dots_per_unit, 0.5 * pixel_, 1.6 * pixel_);
        // Where lines lie many deep they are faint, so that their density shows. Each node has a
        // square unit of the page, though most lines gather in a part of it.
        const double depth =
            length * stroke / (double(dots_.size()) * dots_per_unit * dots_per_unit);
        add("<g stroke=\"#5b7490\" stroke-width=\"{:.1f}\" stroke-opacity=\"{:.2f}\" "
            "fill=\"none\">\n",
            stroke, std::clamp(0.8 / (depth + 0.6), 0.02, 0.9));
        if (graph_.edges.size() > most_elements) {
            add_paths(graph_.edges.size(), [&](std::size_t k) {
                return std::pair(dots_[graph_.edges[k].a], dots_[graph_.edges[k].b]);
            });
        } else {
            for (const Edge& edge : graph_.edges)
                add("<line x1=\"{}\" y1=\"{}\" x2=\"{}\" y2=\"{}\"/>\n", dots_[edge.a].x,
                    dots_[edge.a].y, dots_[edge.b].x, dots_[edge.b].y);
        }
        text += "</g>\n";
    }

    // Hubs are larger. A viewer shows a circle's title when the pointer rests on it.
    void add_circles() {
        std::vector<double> degrees(dots_.size());
        for (const Edge& edge : graph_.edges) {
            ++degrees[edge.a];
            ++degrees[edge.b];
        }
        const double mean = std::max(1.0, 2 * double(graph_.edges.size()) / double(dots_.size()));
        std::vector<std::size_t> order(dots_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {},
                                 [&](std::size_t node) { return drawing_.points[node].z(); });
        text += "<g fill=\"#c8452b\">\n";
        for (const std::size_t node : order) {
            add("<circle cx=\"{}\" cy=\"{}\" r=\"{:.0f}\"", dots_[node].x, dots_[node].y,
                radius_ * std::clamp(std::cbrt(degrees[node] / mean), 0.8, 3.0));
            // A drawing that is nearly flat gets nearly one shade.
            const double height = (drawing_.points[node].z() - box_.center().z()) /
                                  std::max({box_.sizes().z(), box_.sizes().y() / 2, 1.0});
            if (drawing_.dimensions == 3)
                add(" fill=\"#{:02x}{:02x}{:02x}\"", int(190 - 130 * height),
                    int(95 - 170 * height), int(70 - 120 * height));
            add("><title>{}</title></circle>\n", escape_markup(graph_.names[node]));
        }
        text += "</g>\n";
    }

    // Lines of no length with round ends, small enough not to merge.
    void add_specks() {
        add("<g stroke=\"#c8452b\" stroke-width=\"{:.0f}\" stroke-linecap=\"round\" "
            "fill=\"none\">\n",
            0.35 * dots_per_unit);
        add_paths(dots_.size(),
                  [&](std::size_t node) { return std::pair(dots_[node], dots_[node]); });
        text += "</g>\n";
    }

    [[nodiscard]] std::string label_of(std::size_t node) const {
        std::string label = fmt::format("{:.40}", graph_.names[node]);
        return label.size() < graph_.names[node].size() ? label.append("…") : label;
    }

    void add_labels() {
        add("<g font-family=\"sans-serif\" font-size=\"{:.0f}\" text-anchor=\"middle\" "
            "fill=\"#1c2630\">\n",
            font_);
        for (std::size_t node = 0; node < dots_.size(); ++node)
            add("<text x=\"{}\" y=\"{:.0f}\">{}</text>\n", dots_[node].x,
                double(dots_[node].y) - 1.8 * radius_, escape_markup(label_of(node)));
        text += "</g>\n";
    }

    const Drawing& drawing_;
    const Graph& graph_;
    Eigen::AlignedBox3d box_;
    std::vector<Dot> dots_;
    double pixel_;  // These three are in dots.
    double radius_;
    double font_;  // 0 for no labels
};

}  // namespace

std::string svg_of(const Drawing& drawing) { return std::move(Picture(drawing).text); }

}  // namespace springtide
