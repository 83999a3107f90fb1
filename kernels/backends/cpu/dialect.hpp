// The kernel dialect in C++, for the CPU.
//
// This is compiled once for each instruction set. It uses compiler built-ins rather than the
// standard library, whose inline functions the linker would merge across instruction sets.
#pragma once

#include <cstdint>
#include <type_traits>

#define KERNEL static
#define KERNEL_FUNCTION [[gnu::always_inline]] static inline
#define GLOBAL
#define FOR_EACH(item) for (uint item = work.begin; (item) < work.end; ++(item))

#define UNROLL_BY_FOUR
// For a short loop of known length. Unrolled, it would no longer vectorise.
#define IN_LANES _Pragma("GCC unroll 1")
#define read_once(source) (*(source))
#define write_once(target, value) (*(target) = (value))

// One thread runs a whole work-group, so the group's shared memory needs no atomics.
#define GROUP_MEMORY
#define IN_GROUP
#define GROUP_INDEX (work.begin / (work.end - work.begin))
#define GROUP_THREAD 0U
#define FOR_EACH_GROUP(group, size) \
    for (uint group = (work.begin + (size)-1) / (size); (group) * (size) < work.end; ++(group))
#define FOR_EACH_IN_GROUP(item, count) for (uint item = 0; (item) < (count); ++(item))

namespace springtide::kernels {

using int64 = std::int64_t;
using uint = std::uint32_t;
using uchar = std::uint8_t;

KERNEL_FUNCTION float square_root(float value) { return __builtin_sqrtf(value); }
KERNEL_FUNCTION double square_root(double value) { return __builtin_sqrt(value); }
KERNEL_FUNCTION float exp_of(float value) { return __builtin_expf(value); }
KERNEL_FUNCTION double exp_of(double value) { return __builtin_exp(value); }
KERNEL_FUNCTION float log_of(float value) { return __builtin_logf(value); }
KERNEL_FUNCTION double log_of(double value) { return __builtin_log(value); }
KERNEL_FUNCTION float round_down(float value) { return __builtin_floorf(value); }
KERNEL_FUNCTION double round_down(double value) { return __builtin_floor(value); }
KERNEL_FUNCTION float round_up(float value) { return __builtin_ceilf(value); }
KERNEL_FUNCTION double round_up(double value) { return __builtin_ceil(value); }
KERNEL_FUNCTION float round_nearest(float value) { return __builtin_rintf(value); }
KERNEL_FUNCTION double round_nearest(double value) { return __builtin_rint(value); }
KERNEL_FUNCTION float magnitude(float value) { return __builtin_fabsf(value); }
KERNEL_FUNCTION double magnitude(double value) { return __builtin_fabs(value); }
KERNEL_FUNCTION int64 nearest_int64(float value) { return __builtin_llrintf(value); }
KERNEL_FUNCTION int64 nearest_int64(double value) { return __builtin_llrint(value); }
KERNEL_FUNCTION int leading_zeros(uint bits) { return __builtin_clz(bits); }
KERNEL_FUNCTION int popcount(uint bits) { return __builtin_popcount(bits); }
KERNEL_FUNCTION uint float_bits(float value) { return __builtin_bit_cast(uint, value); }
KERNEL_FUNCTION float bits_float(uint bits) { return __builtin_bit_cast(float, bits); }

template <class Real>
KERNEL_FUNCTION Real inverse_root(Real value) {
    return 1 / square_root(value);
}

// As on a GPU, a NaN in the first argument gives the second.
template <class Real>
KERNEL_FUNCTION Real lesser(Real value, Real limit) {
    return value < limit ? value : limit;
}

template <class Real>
KERNEL_FUNCTION Real greater(Real value, Real limit) {
    return value > limit ? value : limit;
}

template <class Real>
KERNEL_FUNCTION Real saturate(Real value) {
    return lesser(greater(value, Real{0}), Real{1});
}

// Replaces *target by change(*target) atomically. The built-in compares bit patterns.
template <class Value, class Change>
KERNEL_FUNCTION void swap_in(Value* target, Change change) {
    Value expected{};
    __atomic_load(target, &expected, __ATOMIC_RELAXED);
    Value wanted = change(expected);
    while (!__atomic_compare_exchange(target, &expected, &wanted, true, __ATOMIC_RELAXED,
                                      __ATOMIC_RELAXED)) {
        wanted = change(expected);
    }
}

template <class Count>
KERNEL_FUNCTION Count fetch_increment(Count* counter) {
    return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

KERNEL_FUNCTION uint fetch_add(uint* counter, uint count) {
    return __atomic_fetch_add(counter, count, __ATOMIC_RELAXED);
}

KERNEL_FUNCTION void lower_to(uint* least, uint value) {
    swap_in(least, [value](uint found) { return lesser(found, value); });
}

KERNEL_FUNCTION void raise_to(uint* most, uint value) {
    swap_in(most, [value](uint found) { return greater(found, value); });
}

template <class Value>
KERNEL_FUNCTION Value exchange_with(Value* target, Value value) {
    return __atomic_exchange_n(target, value, __ATOMIC_RELAXED);
}

template <class Total>
KERNEL_FUNCTION void add_int64(Total* total, Total value) {
    __atomic_fetch_add(total, value, __ATOMIC_RELAXED);
}

// Sixteen bytes at once where the instruction set allows it, and else eight.
template <class Real>
KERNEL_FUNCTION void add_four_by_swapping(Real* sums, Real x, Real y, Real z, Real w) {
#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_16
    __extension__ using Bits [[gnu::may_alias]] = unsigned __int128;
#else
    using Bits [[gnu::may_alias]] = std::uint64_t;
#endif
    constexpr unsigned at_once = sizeof(Bits) / sizeof(Real);
    struct Piece {
        Real values[at_once];
    };
    const Real added[] = {x, y, z, w};
    for (unsigned first = 0; first < 4; first += at_once) {
        Bits* const target = reinterpret_cast<Bits*>(sums + first);
        // The first read is only a guess, so it may be torn.
        for (Bits expected = *static_cast<volatile Bits*>(target);;) {
            auto wanted = __builtin_bit_cast(Piece, expected);
            for (unsigned k = 0; k < at_once; ++k) wanted.values[k] += added[first + k];
            const Bits found =
                __sync_val_compare_and_swap(target, expected, __builtin_bit_cast(Bits, wanted));
            if (found == expected) break;
            expected = found;
        }
    }
}

// CPUs have no float atomics, and the host refuses `atomic` here.
#define add_four_natively add_four_by_swapping

KERNEL_FUNCTION void wait_for_group() {}
KERNEL_FUNCTION void group_increment(uint* count) { ++*count; }
KERNEL_FUNCTION void group_add_int64(int64* total, int64 value) { *total += value; }

// Gives the sum as it was before.
template <class Real>
KERNEL_FUNCTION Real group_add(Real* sum, Real value, bool /*natively*/) {
    const Real before = *sum;
    *sum += value;
    return before;
}

}  // namespace springtide::kernels
