#include "engine/image/render/text.hpp"

#include <utf8.h>

#include <cmath>
#include <cstddef>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

namespace springtide {

// font_file.cpp.in defines these.
extern "C" const unsigned char springtide_font_begin[], springtide_font_end[];

std::span<const unsigned char> built_in_font() {
    return {&springtide_font_begin[0], &springtide_font_end[0]};
}

TextLine draw_text(std::string_view text, double size) {
    static const stbtt_fontinfo font = [] {
        stbtt_fontinfo opened{};
        stbtt_InitFont(&opened, springtide_font_begin, 0);
        return opened;
    }();
    int digit_height = 0;
    stbtt_GetCodepointBox(&font, '1', nullptr, nullptr, nullptr, &digit_height);
    const auto scale = float(size / digit_height);

    TextLine line;
    for (auto next = text.begin(); next != text.end();) {
        const auto letter = int(utf8::next(next, text.end()));
        const double start = std::floor(line.width);
        const auto shift = float(line.width - start);
        Glyph& glyph = line.glyphs.emplace_back();
        int right = 0;
        int bottom = 0;
        stbtt_GetCodepointBitmapBoxSubpixel(&font, letter, scale, scale, shift, 0, &glyph.left,
                                            &glyph.top, &right, &bottom);
        glyph.width = right - glyph.left;
        glyph.left += int(start);
        const int height = bottom - glyph.top;
        glyph.coverage.resize(std::size_t(glyph.width) * std::size_t(height));
        stbtt_MakeCodepointBitmapSubpixel(&font, glyph.coverage.data(), glyph.width, height,
                                          glyph.width, scale, scale, shift, 0, letter);
        int advance = 0;
        stbtt_GetCodepointHMetrics(&font, letter, &advance, nullptr);
        line.width += advance * double(scale);
    }
    return line;
}

}  // namespace springtide
