#include "engine/image/render/stroke_font.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <sstream>

namespace springtide {
namespace {

constexpr double digit_height = 14;  // Small letters are 10 high, and descend by 4.
constexpr double letter_gap = 3.2;

struct Glyph {
    char sign;
    double width;
    // With y up: `M x y` lifts the pen to a point, `L x y` draws to one, and `A x y across up from
    // to` draws along an ellipse, between angles in degrees. `O` is `A` after lifting the pen.
    const char* path;
};

constexpr Glyph glyphs[] = {
    {'0', 8.6, "O 4.3 7 4.3 7 0 360"},
    {'1', 8.6, "M 1.8 11.2 L 5.4 14 L 5.4 0"},
    {'2', 8.6, "O 4.2 10.1 3.9 3.9 165 -38 L 0 0 L 8.6 0"},
    {'3', 8.6, "O 4.1 10.7 3.7 3.3 155 -90 A 4.1 3.7 4.3 3.7 90 -160"},
    {'4', 8.6, "M 6.6 0 L 6.6 14 L -0.2 3.8 L 9 3.8"},
    {'5', 8.6, "M 7.8 14 L 1.6 14 L 1 7.6 A 4.1 4.5 4.4 4.5 135 -150"},
    {'6', 8.6, "O 4.3 4.3 4.3 4.3 0 360 M 6 14 L 0.7 6.6"},
    {'7', 8.6, "M 0 14 L 8.6 14 L 2.8 0"},
    {'8', 8.6, "O 4.3 10.7 3.5 3.3 0 360 O 4.3 3.7 4.2 3.7 0 360"},
    {'9', 8.6, "O 4.3 9.7 4.3 4.3 0 360 M 2.6 0 L 7.9 7.4"},
    {'a', 8.8, "O 4.4 5 4.4 5 0 360 M 8.8 10 L 8.8 0"},
    {'b', 8.8, "O 4.4 5 4.4 5 0 360 M 0 15 L 0 0"},
    {'c', 7.8, "O 4.6 5 4.6 5 45 315"},
    {'d', 8.8, "O 4.4 5 4.4 5 0 360 M 8.8 15 L 8.8 0"},
    {'e', 8.8, "M 0 5.2 L 8.8 5.2 A 4.4 5 4.4 5 2 320"},
    {'f', 5.2, "O 4.6 12.3 2.7 2.7 70 180 L 1.9 0 M -0.3 10 L 5 10"},
    {'g', 8.8, "O 4.4 5.2 4.4 4.8 0 360 M 8.8 10 A 4.5 -0.4 4.3 3.8 0 -150"},
    {'h', 8, "M 0 15 L 0 0 O 4 6 4 4 180 0 L 8 0"},
    {'i', 0.6, "M 0.3 10 L 0.3 0 M 0.3 13.7 L 0.3 14.3"},
    {'j', 2, "M 1.7 10 A -0.6 -1.7 2.3 2.3 0 -90 M 1.7 13.7 L 1.7 14.3"},
    {'k', 7, "M 0 15 L 0 0 M 6.4 10 L 0 3.8 M 2.4 6 L 7 0"},
    {'l', 0.6, "M 0.3 15 L 0.3 0"},
    {'m', 13.2, "M 0 10 L 0 0 O 3.3 6.5 3.3 3.5 180 0 L 6.6 0 O 9.9 6.5 3.3 3.5 180 0 L 13.2 0"},
    {'n', 8, "M 0 10 L 0 0 O 4 6 4 4 180 0 L 8 0"},
    {'o', 9.2, "O 4.6 5 4.6 5 0 360"},
    {'p', 8.8, "O 4.4 5 4.4 5 0 360 M 0 10 L 0 -4"},
    {'q', 8.8, "O 4.4 5 4.4 5 0 360 M 8.8 10 L 8.8 -4"},
    {'r', 4.6, "M 0 10 L 0 0 O 4 5.8 4 4.2 180 78"},
    {'s', 7, "O 3.5 7.5 3.2 2.5 25 250 A 3.5 2.6 3.5 2.6 70 -155"},
    {'t', 5.2, "M 1.8 13.2 A 4.2 2.4 2.4 2.4 180 295 M -0.3 10 L 5 10"},
    {'u', 8, "M 0 10 A 4 4 4 4 180 360 M 8 10 L 8 0"},
    {'v', 8, "M 0 10 L 4 0 L 8 10"},
    {'w', 13, "M 0 10 L 3.2 0 L 6.5 10 L 9.8 0 L 13 10"},
    {'x', 7.6, "M 0 10 L 7.6 0 M 0 0 L 7.6 10"},
    {'y', 8, "M 0 10 L 4.1 0 M 8 10 L 2.5 -4 L 0.8 -4"},
    {'z', 7.4, "M 0.2 10 L 7.2 10 L 0 0 L 7.4 0"},
    {'P', 8, "M 0 0 L 0 14 A 4.4 10 4 4 90 -90 L 0 6"},
    {'.', 0.8, "O 0.4 0.4 0.3 0.3 0 360"},
    {'-', 6.5, "M 0 6.5 L 6.5 6.5"},
    {'+', 8, "M 0 6.5 L 8 6.5 M 4 2.5 L 4 10.5"},
    {'=', 8, "M 0 4 L 8 4 M 0 8.6 L 8 8.6"},
    {'/', 5, "M 0 -2 L 5 15"},
    {'(', 3, "O 9 6 9 12.5 132 228"},
    {')', 3, "O -6 6 9 12.5 48 -48"},
    {'%', 13, "O 2.6 11 2.6 3 0 360 O 10.4 3 2.6 3 0 360 M 2.4 0 L 10.6 14"},
};

Lettering follow(const Glyph& glyph) {
    Lettering traced{{}, glyph.width};
    Stroke pen{};
    const auto go = [&](double x, double y, bool drawing) {
        pen = {pen.to_x, pen.to_y, x, -y};
        if (drawing) traced.strokes.push_back(pen);
    };
    std::istringstream words(glyph.path);
    double x = 0;
    double y = 0;
    for (char verb = 0; words >> verb >> x >> y;) {
        if (verb == 'M' || verb == 'L') {
            go(x, y, verb == 'L');
            continue;
        }
        double across = 0;
        double up = 0;
        double from = 0;
        double to = 0;
        words >> across >> up >> from >> to;
        const int steps = int(std::ceil(std::abs(to - from) / 18));
        for (int k = 0; k <= steps; ++k) {
            const double angle = (from + (to - from) * k / steps) * std::numbers::pi / 180;
            go(x + across * std::cos(angle), y + up * std::sin(angle), k > 0 || verb == 'A');
        }
    }
    return traced;
}

}  // namespace

Lettering letter(std::string_view text, double size) {
    static const auto font = [] {
        std::map<char, Lettering> all;
        for (const Glyph& glyph : glyphs) all[glyph.sign] = follow(glyph);
        return all;
    }();
    Lettering line;
    for (std::size_t k = 0; k < text.size(); ++k) {
        if (text[k] == '^') continue;
        const bool raised = k > 0 && text[k - 1] == '^';
        const double scale = size / digit_height * (raised ? 0.65 : 1);
        const double drop = raised ? -size / 2 : 0;
        if (k > 0) line.width += letter_gap * scale;
        const auto glyph = font.find(text[k]);
        if (glyph == font.end()) {
            line.width += letter_gap * scale;
            continue;
        }
        for (const Stroke& stroke : glyph->second.strokes) {
            line.strokes.push_back({line.width + stroke.from_x * scale,
                                    drop + stroke.from_y * scale, line.width + stroke.to_x * scale,
                                    drop + stroke.to_y * scale});
        }
        line.width += glyph->second.width * scale;
    }
    return line;
}

Coverage cover(const std::vector<Stroke>& strokes, double pen_width) {
    const double reach = pen_width / 2 + 0.5;
    const auto low = [&](double a, double b) { return int(std::ceil(std::min(a, b) - reach)); };
    const auto high = [&](double a, double b) { return int(std::floor(std::max(a, b) + reach)); };
    Coverage box;
    int right = 0;
    int bottom = 0;
    for (const auto& [from_x, from_y, to_x, to_y] : strokes) {
        box.left = std::min(box.left, low(from_x, to_x));
        box.top = std::min(box.top, low(from_y, to_y));
        right = std::max(right, high(from_x, to_x));
        bottom = std::max(bottom, high(from_y, to_y));
    }
    box.width = right - box.left + 1;
    box.shares.resize(std::size_t(box.width) * std::size_t(bottom - box.top + 1));
    for (const auto& [from_x, from_y, to_x, to_y] : strokes) {
        const double dx = to_x - from_x;
        const double dy = to_y - from_y;
        const double inverse = 1 / std::max(dx * dx + dy * dy, 1e-12);
        for (int y = low(from_y, to_y); y <= high(from_y, to_y); ++y) {
            for (int x = low(from_x, to_x); x <= high(from_x, to_x); ++x) {
                const double along =
                    std::clamp(((x - from_x) * dx + (y - from_y) * dy) * inverse, 0.0, 1.0);
                const double off_x = x - from_x - along * dx;
                const double off_y = y - from_y - along * dy;
                double& share = box.shares[std::size_t(y - box.top) * box.width + (x - box.left)];
                share = std::clamp(reach - std::sqrt(off_x * off_x + off_y * off_y), share, 1.0);
            }
        }
    }
    return box;
}

}  // namespace springtide
