// The CPU's specialisations of the passes that work pixel by pixel. A block of pixels is spread
// into one plane for each channel, in the cache, so that loading, the pass and storing are each a
// vectorised loop.
#pragma once

#include <cstddef>

#include "kernels/image/passes/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

struct TunedPixels : PassSource {
    // Launches cut the items at multiples of GROUP_SIZE, which is two blocks.
    static constexpr std::size_t block = 256;
    using Planes = int[4][block];

    template <class Value, int Channels>
    static void spread(const void* image, std::size_t first, Planes& __restrict planes) {
        const Value* const __restrict from = static_cast<const Value*>(image) + first * Channels;
        for (std::size_t at = 0; at < block * Channels; at += 64 / sizeof(Value))
            __builtin_prefetch(from + block * Channels + at);
        for (std::size_t at = 0; at < block; ++at) {
            for (int k = 0; k < Channels; ++k) planes[k][at] = from[at * Channels + k];
        }
    }

    template <class Value, int Channels>
    static void weave(const Planes& __restrict planes, void* image, std::size_t first) {
        Value* const __restrict to = static_cast<Value*>(image) + first * Channels;
        for (std::size_t at = 0; at < block * Channels; at += 64 / sizeof(Value))
            __builtin_prefetch(to + block * Channels + at, 1);
        for (std::size_t at = 0; at < block; ++at) {
            for (int k = 0; k < Channels; ++k) to[at * Channels + k] = Value(planes[k][at]);
        }
    }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FOR_CHANNELS(function, Value) \
    { function<Value, 1>, function<Value, 2>, function<Value, 3>, function<Value, 4> }
#define FOR_LAYOUT(function, sample, channels)                                    \
    [&] {                                                                         \
        static constexpr decltype(&function<int, 1>) table[3][4] = {              \
            FOR_CHANNELS(function, uchar), FOR_CHANNELS(function, std::uint16_t), \
            FOR_CHANNELS(function, int)};                                         \
        return table[bytes_of(sample) / 2][(channels)-1];                         \
    }()
    // NOLINTEND(bugprone-macro-parentheses)

    // `Results` is the most channels that the pass can give.
    template <auto change, int Results, class Settings>
    KERNEL_FUNCTION void change_block(const Planes& planes, Planes& results, PixelLayouts layouts,
                                      int to_sample, const Settings& settings) {
        layouts.to_sample = to_sample;
        for (std::size_t at = 0; at < block; ++at) {
            const Pixel given{{planes[0][at], planes[1][at], planes[2][at], planes[3][at]}};
            const Pixel pixel = change(given, layouts, &settings);
            for (int k = 0; k < Results; ++k) results[k][at] = pixel.words[k];
        }
    }

    template <auto change, int Results, class Settings>
    static void each_pixel(Work work, const void* from, void* to, const PixelLayouts layouts,
                           const Settings settings) {
        const auto load = FOR_LAYOUT(spread, layouts.from_sample, layouts.from_channels);
        const auto store = FOR_LAYOUT(weave, layouts.to_sample, layouts.to_channels);
        alignas(64) Planes planes{};
        alignas(64) Planes results;
        for (std::size_t first = 4 * std::size_t(work.begin); first < 4 * std::size_t(work.end);
             first += block) {
            load(from, first, planes);
            // Reals need no rounding, and a loop of their own shows the compiler so.
            if (layouts.to_sample == REAL_SAMPLES) {
                change_block<change, Results>(planes, results, layouts, REAL_SAMPLES, settings);
            } else {
                change_block<change, Results>(planes, results, layouts, INT32_SAMPLES, settings);
            }
            store(results, to, first);
        }
    }

#define TUNED_PIXEL_PASS(name, Settings, results)                                 \
    static void name(Work work, const void* from, void* to, PixelLayouts layouts, \
                     Settings settings) {                                         \
        each_pixel<name##_pixel, results>(work, from, to, layouts, settings);     \
    }

    TUNED_PIXEL_PASS(convert, float, 1)
    TUNED_PIXEL_PASS(grey, int, 1)
    TUNED_PIXEL_PASS(mix_channels, ChannelMix, 4)
    TUNED_PIXEL_PASS(rct, int, 4)
    TUNED_PIXEL_PASS(rct_inverse, int, 4)
    TUNED_PIXEL_PASS(colormap, ColourMap, 4)
    TUNED_PIXEL_PASS(tonemap, ToneMap, 4)

    static constexpr std::size_t grey_step = 64;  // pixels

    // Gives each RGB pixel a word, as RGBA has. The odd loads start early, to end within the
    // pixels.
    static void widen(const uchar* from, uchar* to) {
        using Bytes [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = uchar;

        UNROLLED for (std::size_t k = 0; k < grey_step / 4; ++k) {
            const Bytes given = *reinterpret_cast<const Bytes*>(from + 12 * k - 4 * (k % 2));
            reinterpret_cast<Bytes*>(to)[k] =
                k % 2 == 0 ? __builtin_shufflevector(given, given, 0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8,
                                                     8, 9, 10, 11, 11)
                           : __builtin_shufflevector(given, given, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11,
                                                     12, 12, 13, 14, 15, 15);
        }
    }

    // One core waits on memory less when it asks ahead in several places at once.
    template <int Channels>
    static void grey_run(const uchar* from, uchar* to, std::size_t count) {
        constexpr std::size_t places = 4;
        constexpr std::size_t ahead = 256;  // pixels
        // Baseline x86 has no shuffle of bytes.
        constexpr bool widening = Channels == 3 && SPRINGTIDE_VECTOR_BITS > 128;
        alignas(64) uchar widened[places][4 * grey_step];
        const std::size_t apart = count / places;
        for (std::size_t done = 0; done < apart; done += grey_step) {
            // Narrow stores must be well behind before wide loads read them.
            for (std::size_t place = 0; widening && place < places; ++place)
                widen(from + (place * apart + done) * Channels, widened[place]);
            for (std::size_t place = 0; place < places; ++place) {
                const std::size_t first = place * apart + done;
                for (std::size_t at = 0; at < grey_step * Channels; at += 64)
                    __builtin_prefetch(from + (first + ahead) * Channels + at);
                __builtin_prefetch(to + first + ahead);
                if (widening) {
                    grey_of_step<4>(widened[place], to + first);
                } else {
                    grey_of_step<Channels>(from + first * Channels, to + first);
                }
            }
        }
    }

    template <int Channels>
    KERNEL_FUNCTION void grey_of_step(const uchar* __restrict from, uchar* __restrict to) {
        for (std::size_t at = 0; at < grey_step; ++at) {
            const uchar* const pixel = from + at * Channels;
            if constexpr (Channels == 4) {
                // As one word, a pixel needs no shuffle.
                uint word = 0;
                __builtin_memcpy(&word, pixel, 4);
                to[at] = uchar(grey_level(word & 255, word >> 8 & 255, word >> 16 & 255));
            } else {
                to[at] = uchar(grey_level(pixel[0], pixel[1], pixel[2]));
            }
        }
    }

    static void grey_of_bytes(Work work, const void* from, void* to, uint /*items*/, int channels) {
        const std::size_t first = 16 * std::size_t(work.begin);
        (channels == 3 ? grey_run<3>
                       : grey_run<4>)(static_cast<const uchar*>(from) + first * channels,
                                      static_cast<uchar*>(to) + first,
                                      16 * std::size_t(work.end) - first);
    }
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
