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

namespace springtide::kernels {

using uint = std::uint32_t;
using uchar = std::uint8_t;

KERNEL_FUNCTION float square_root(float value) { return __builtin_sqrtf(value); }
KERNEL_FUNCTION double square_root(double value) { return __builtin_sqrt(value); }
KERNEL_FUNCTION float round_down(float value) { return __builtin_floorf(value); }
KERNEL_FUNCTION double round_down(double value) { return __builtin_floor(value); }
KERNEL_FUNCTION float round_up(float value) { return __builtin_ceilf(value); }
KERNEL_FUNCTION double round_up(double value) { return __builtin_ceil(value); }
KERNEL_FUNCTION float round_nearest(float value) { return __builtin_rintf(value); }
KERNEL_FUNCTION double round_nearest(double value) { return __builtin_rint(value); }
KERNEL_FUNCTION int leading_zeros(uint bits) { return __builtin_clz(bits); }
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

KERNEL_FUNCTION void lower_to(uint* least, uint value) {
    swap_in(least, [value](uint found) { return lesser(found, value); });
}

KERNEL_FUNCTION void raise_to(uint* most, uint value) {
    swap_in(most, [value](uint found) { return greater(found, value); });
}

template <class Real>
KERNEL_FUNCTION void add_by_swapping(Real* sum, Real value) {
    swap_in(sum, [value](Real found) { return found + value; });
}

// CPUs have no float atomics, and the host refuses `atomic` here.
#define add_natively add_by_swapping

}  // namespace springtide::kernels
