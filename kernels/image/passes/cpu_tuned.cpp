// The CPU's specialisations of the image passes, compiled for the instruction set with
// SPRINGTIDE_VECTOR_BITS. Launches cut their items at whole rows, so that each loop here runs along
// memory, in vectors.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/image/passes/cpu_filters.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {
namespace {

struct TunedPasses : TunedFilters {
    // Lifts one pair in each of `count` windows side by side. Word k comes from sources[k].
    template <int NineSeven, int Inverse>
    static void lift_with(const int* const* sources, int* const* targets, int count) {
        constexpr int used = 2 * (1 + LIFT_MARGIN);
        const int* from[used];
        UNROLLED for (int k = 0; k < used; ++k) from[k] = sources[k];
        int* const even = targets[0];
        int* const odd = targets[1];
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (int at = 0; at < count; ++at) {
            int window[LIFT_WINDOW];
            UNROLLED for (int k = 0; k < LIFT_WINDOW; ++k) window[k] = k < used ? from[k][at] : 0;
            lift_window(window, LIFT_WINDOW, NineSeven, Inverse);
            even[at] = window[LIFT_MARGIN];
            odd[at] = window[LIFT_MARGIN + 1];
        }
    }

    static void lift_across(Lifting lifting, const int* const* sources, int* const* targets,
                            int count) {
        static constexpr decltype(&lift_with<0, 0>) table[2][2] = {
            {lift_with<0, 0>, lift_with<0, 1>}, {lift_with<1, 0>, lift_with<1, 1>}};
        table[lifting.nine_seven][lifting.inverse](sources, targets, count);
    }

    static void lift_columns(Work work, const void* from, void* to, Lifting lifting) {
        if (lifting.height == 1) return PassSource::lift_columns(work, from, to, lifting);
        const int across = lifting.width * lifting.channels;
        auto* const spare = static_cast<int*>(thread_scratch(std::size_t(across) * sizeof(int)));
        const int end = clamped(int(work.end / across) * 2 * LIFTED_PAIRS, 0, lifting.height);
        for (int first = int(work.begin / across) * 2 * LIFTED_PAIRS; first < end; first += 2) {
            const int* sources[LIFT_WINDOW];
            int* targets[2];
            for (int k = 0; k < LIFT_WINDOW; ++k) {
                sources[k] = static_cast<const int*>(from) +
                             lift_source(first - LIFT_MARGIN + k, lifting.height, lifting.inverse) *
                                 lifting.pitch;
            }
            for (int k = 0; k < 2; ++k) {
                targets[k] = first + k == lifting.height
                                 ? spare
                                 : static_cast<int*>(to) +
                                       lift_target(first + k, lifting.height, lifting.inverse) *
                                           lifting.pitch;
            }
            lift_across(lifting, sources, targets, across);
        }
    }

    template <int Channels>
    static void copy_pixels(int* to, int to_step, const int* from, int from_step, int count) {
        for (int k = 0; k < count; ++k)
            __builtin_memcpy(to + k * to_step * Channels, from + k * from_step * Channels,
                             Channels * sizeof(int));
    }

    // The even and the odd pixels go to lines of their own, where neighbours are a fixed step away.
    template <int Channels>
    static void lift_row(const int* from, const int* low, int* to, Lifting lifting) {
        constexpr int margin = LIFT_MARGIN / 2;
        const int counts[2] = {(lifting.width + 1) / 2, lifting.width / 2};
        const int line = (counts[0] + 2 * margin) * Channels;
        auto* const lines = static_cast<int*>(thread_scratch(4 * std::size_t(line) * sizeof(int)));
        const int* sources[LIFT_WINDOW];
        for (int k = 0; k < 2 * (1 + LIFT_MARGIN); ++k)
            sources[k] = lines + k % 2 * line + k / 2 * Channels;
        for (int odd = 0; odd < 2; ++odd) {
            const int* const source = lifting.inverse && odd == 0 ? low : from;
            const auto take = [&](int first, int count) {
                copy_pixels<Channels>(
                    lines + odd * line + (first + margin) * Channels, 1,
                    source +
                        lift_source(2 * first + odd, lifting.width, lifting.inverse) * Channels,
                    lifting.inverse ? 1 : 2, count);
            };
            for (int k = -margin; k < 0; ++k) take(k, 1);
            take(0, counts[odd]);
            for (int k = counts[odd]; k < counts[0] + margin; ++k) take(k, 1);
        }
        int* const targets[2] = {lines + 2 * line, lines + 3 * line};
        lift_across(lifting, sources, targets, counts[0] * Channels);
        for (int odd = 0; odd < 2; ++odd) {
            copy_pixels<Channels>(to + lift_target(odd, lifting.width, lifting.inverse) * Channels,
                                  lifting.inverse ? 2 : 1, targets[odd], 1, counts[odd]);
        }
    }

    static void lift_rows(Work work, const void* from, const void* coarse, void* to,
                          Lifting lifting) {
        if (lifting.width == 1) return PassSource::lift_rows(work, from, coarse, to, lifting);
        static constexpr decltype(&lift_row<1>) table[] = {lift_row<1>, lift_row<2>, lift_row<3>,
                                                           lift_row<4>};
        const uint across = uint((lifting.width + 1) / 2 * lifting.channels);
        for (int row = int(work.begin / across); row < int(work.end / across); ++row) {
            const int start = row * lifting.pitch;
            table[lifting.channels - 1](
                static_cast<const int*>(from) + start,
                static_cast<const int*>(2 * row < lifting.height ? coarse : from) + start,
                static_cast<int*>(to) + start, lifting);
        }
    }

    static void copy_words(Work work, const void* from, void* to) {
        __builtin_memcpy(static_cast<FourWords*>(to) + work.begin,
                         static_cast<const FourWords*>(from) + work.begin,
                         (work.end - work.begin) * sizeof(FourWords));
    }

    static void multiply_and_add(Work work, float* values, float factor, float addend) {
        for (uint item = work.begin; item < work.end; item += lanes) {
            Vector& value = *reinterpret_cast<Vector*>(values + item);
            Vector chains[PEAK_CHAINS];
            UNROLLED for (int k = 0; k < PEAK_CHAINS; ++k) chains[k] = value + float(k);
            for (int step = 0; step < PEAK_STEPS; ++step) {
                UNROLLED for (int k = 0; k < PEAK_CHAINS; ++k) chains[k] =
                    chains[k] * factor + addend;
            }
            UNROLLED for (int k = 1; k < PEAK_CHAINS; ++k) chains[0] += chains[k];
            value = chains[0];
        }
    }
};

}  // namespace
}  // namespace SPRINGTIDE_TARGET

template <>
Table<CpuEntry> tuned_cpu_kernels<Passes, SPRINGTIDE_VECTOR_BITS>() {
#define ENTRY(name) CPU_SINGLE_ENTRY(PassSource, TunedPasses, name),
    static constexpr CpuEntry entries[] = {PASS_KERNELS(ENTRY)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
