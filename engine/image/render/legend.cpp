#include "engine/image/render/legend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/image/colour_maps.hpp"
#include "engine/image/render/text.hpp"

namespace springtide {
namespace {

// The layout is in the pixels of a picture 720 high, and is scaled from there.
constexpr double strip_height = 84;
constexpr double side_margin = 36;
constexpr double bar_width = 300;
constexpr double bar_gap = 64;

double scale_of(const Look& look) {
    const double scale = std::min(look.height / 720.0, look.width / 940.0);
    // Small pictures keep their numbers legible for as long as there is room.
    return std::max(scale, std::min({0.8, look.height / 400.0, look.width / 940.0}));
}

// 1, 2 or 5 times a power of ten, which cuts the span into no more than five.
double tick_step(double span) {
    const double power = std::pow(10, std::floor(std::log10(span / 5)));
    for (const double factor : {1, 2, 5}) {
        if (span <= 5.0001 * factor * power) return factor * power;
    }
    return 10 * power;
}

class Canvas {
  public:
    explicit Canvas(const Look& look)
        : scale_(scale_of(look)),
          width_(int(look.width)),
          height_(int(legend_height(look))),
          pixels_(std::size_t(width_) * std::size_t(height_)),
          back_(look.background) {
        const bool dark = 0.2 * back_[0] + 0.7 * back_[1] + 0.1 * back_[2] < 0.5;
        ink_ = dark ? Colour{0.88, 0.9, 0.93} : Colour{0.14, 0.16, 0.2};
    }

    [[nodiscard]] double width() const { return width_ / scale_; }
    std::vector<std::uint32_t> take() { return std::move(pixels_); }

    // Of the background's colour, so that it shows only where the scene would clutter the text.
    void add_plate(double left, double top, double right, double bottom) {
        const int corner = to_pixel(8);
        for (int y = to_pixel(top); y < std::min(to_pixel(bottom), height_); ++y) {
            const int up =
                std::max({to_pixel(top) + corner - y, y + 1 + corner - to_pixel(bottom), 0});
            const int inset = corner - int(std::lround(std::sqrt(corner * corner - up * up)));
            const int first = std::max(to_pixel(left) + inset, 0);
            const int last = std::min(to_pixel(right) - inset, width_);
            paint(first, y, back_, 0.85);
            std::fill_n(&pixels_[index(first, y)], last - first, pixels_[index(first, y)]);
        }
    }

    // `share` of the text is left of x.
    void write(const std::string& text, double x, double baseline, double size, double share) {
        const TextLine line = draw_text(text, size * scale_);
        const int left = to_pixel(x - share * line.width / scale_);
        for (const Glyph& glyph : line.glyphs) {
            for (std::size_t k = 0; k < glyph.coverage.size(); ++k)
                paint(left + glyph.left + int(k) % glyph.width,
                      to_pixel(baseline) + glyph.top + int(k) / glyph.width, ink_,
                      glyph.coverage[k] / 255.0);
        }
    }

    void add_bar(const ColourBar& bar, double left) {
        add_plate(left - 18, 4, left + bar_width + 18, 74);
        write(bar.title, left, 25, 12, 0);
        const int first = to_pixel(left);
        const int last = to_pixel(left + bar_width);
        for (int x = first; x <= last; ++x)
            column(x, 34, 46, map_colour(bar.map, double(x - first) / (last - first)), 1);
        const double span = bar.range.most - bar.range.least;
        const double step = tick_step(span);
        const double lowest = std::ceil(bar.range.least / step - 1e-6);
        for (int k = 0; k <= 5 && (lowest + k) * step <= bar.range.most + 1e-6 * step; ++k) {
            const double value = (lowest + k) * step + 0.0;  // The sum turns -0 into 0.
            const double x = left + bar_width * (value - bar.range.least) / span;
            column(to_pixel(x), 46, 51, ink_, 0.8);
            const std::string label = fmt::format("{:.7g}", value);
            // Long numbers would run together.
            if (label.size() <= 6 || k % 2 == 0) write(label, x, 66, 10.5, 0.5);
        }
    }

  private:
    [[nodiscard]] int to_pixel(double at) const { return int(std::lround(at * scale_)); }
    [[nodiscard]] std::size_t index(int x, int y) const { return std::size_t(y) * width_ + x; }

    void column(int x, double top, double bottom, const Colour& colour, double cover) {
        for (int y = to_pixel(top); y < to_pixel(bottom); ++y) paint(x, y, colour, cover);
    }

    void paint(int x, int y, const Colour& colour, double cover) {
        if (cover == 0 || x < 0 || y < 0 || x >= width_ || y >= height_) return;
        std::uint32_t& pixel = pixels_[index(x, y)];
        std::uint32_t painted = 0;
        for (unsigned k = 0; k < 4; ++k) {
            const double level =
                255 * (k < 3 ? colour[k] : 1) * cover + (pixel >> 8 * k & 255U) * (1 - cover);
            painted |= std::uint32_t(std::lrint(level)) << 8 * k;
        }
        pixel = painted;
    }

    double scale_;
    int width_;
    int height_;
    std::vector<std::uint32_t> pixels_;
    Colour back_;
    Colour ink_{};
};

}  // namespace

std::uint32_t legend_height(const Look& look) {
    const double scale = scale_of(look);
    return look.legend && scale > 0.33 ? std::uint32_t(std::lround(strip_height * scale)) : 0;
}

std::vector<std::uint32_t> draw_legend(const Look& look, double time,
                                       const std::vector<ColourBar>& bars) {
    if (legend_height(look) == 0) return {};
    Canvas canvas(look);
    const std::string clock = fmt::format("t = {:.5g} s", time);
    canvas.add_plate(side_margin - 14, 38, side_margin + draw_text(clock, 14).width + 14, 74);
    canvas.write(clock, side_margin, 63, 14, 0);
    double left = canvas.width() - side_margin - 8 - bar_width;
    for (const ColourBar& bar : bars) {
        canvas.add_bar(bar, left);
        left -= bar_width + bar_gap;
    }
    return canvas.take();
}

Interval rounded_out(Interval range) {
    const double size = std::max(std::abs(range.least), std::abs(range.most));
    // What differs by rounding alone is one value.
    if (!(range.most - range.least > 1e-5 * size)) {
        range =
            size > 0 ? Interval{range.least - size / 100, range.most + size / 100} : Interval{0, 1};
    }
    const double step = tick_step(range.most - range.least);
    const double fine = step / 2;
    const double least = std::floor(range.least / step + 0.02) * step;
    return {least, std::max(least + step, std::ceil(range.most / fine - 0.02) * fine)};
}

Interval about_zero(Interval range) {
    const double most = rounded_out({0, std::max({-range.least, range.most, 1e-4})}).most;
    return {-most, most};
}

}  // namespace springtide
