// The kernel dialect in CUDA C++.
#pragma once

#include <cstdint>
#include <type_traits>

#define KERNEL static __device__ __forceinline__
#define KERNEL_FUNCTION static __device__ __forceinline__
#define GLOBAL
#define FOR_EACH(item)                                                                    \
    for (uint item = work.begin + blockIdx.x * blockDim.x + threadIdx.x; item < work.end; \
         item += gridDim.x * blockDim.x)

#define square_root sqrt
#define inverse_root rsqrt
#define round_down floor
#define round_up ceil
#define round_nearest rint
#define lesser fmin
#define greater fmax
#define float_bits __float_as_uint
#define bits_float __uint_as_float
#define leading_zeros __clz
#define lower_to atomicMin
#define raise_to atomicMax
#define add_natively atomicAdd

namespace springtide::kernels {

using uint = std::uint32_t;
using uchar = std::uint8_t;

KERNEL_FUNCTION float saturate(float value) { return __saturatef(value); }
KERNEL_FUNCTION double saturate(double value) { return fmin(fmax(value, 0.0), 1.0); }
KERNEL_FUNCTION uint fetch_increment(uint* counter) { return atomicAdd(counter, 1U); }

// Compares bit patterns: a NaN never equals itself, so comparing reals could spin for ever.
template <class Real>
KERNEL_FUNCTION void add_by_swapping(Real* sum, Real value) {
    using Bits = std::conditional_t<sizeof(Real) == 4, unsigned, unsigned long long>;
    Bits* const target = reinterpret_cast<Bits*>(sum);
    for (Bits expected = *target;;) {
        const Real wanted = __builtin_bit_cast(Real, expected) + value;
        const Bits found = atomicCAS(target, expected, __builtin_bit_cast(Bits, wanted));
        if (found == expected) return;
        expected = found;
    }
}

}  // namespace springtide::kernels
