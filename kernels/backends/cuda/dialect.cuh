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

#define UNROLL_BY_FOUR _Pragma("unroll 4")
#define IN_LANES _Pragma("unroll")

// Lets a kernel refer to its argument with no copy, from Volta on.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GRID_CONSTANT
#else
#define GRID_CONSTANT __grid_constant__
#endif

#define GROUP_MEMORY __shared__
#define IN_GROUP
#define GROUP_INDEX blockIdx.x
#define GROUP_THREAD threadIdx.x
// Loops over the runs of `size` items that belong to this work-group, which must have at most
// `size` threads.
#define FOR_EACH_GROUP(group, size) \
    for (uint group = GROUP_INDEX; (group) * (size) < work.end; (group) = work.end / (size) + 1)
#define FOR_EACH_IN_GROUP(item, count) \
    for (uint item = threadIdx.x; item < (count); item += blockDim.x)
#define wait_for_group __syncthreads
#define group_increment fetch_increment
#define group_add_int64 add_int64

#if FAST_MATHS
#define inverse_root rsqrt
#else
#define inverse_root(value) (1 / sqrt(value))
#endif
#define square_root sqrt
#define exp_of exp
#define log_of log
#define magnitude fabs
#define nearest_int64 llrint
#define round_down floor
#define round_up ceil
#define round_nearest rint
#define lesser fmin
#define greater(a, b) fmax(a, b)  // With parameters, it leaves std::greater alone.
#define float_bits __float_as_uint
#define bits_float __uint_as_float
#define leading_zeros __clz
#define popcount __popc
#define lower_to atomicMin
#define raise_to atomicMax
#define exchange_with atomicExch

namespace springtide::kernels {

using int64 = std::int64_t;
using uint = std::uint32_t;
using uchar = std::uint8_t;

// From compute capability 9.0, a kernel can be started while the one before it still runs, which
// hides most of the time between the two. It must then call this before it touches any memory.
KERNEL_FUNCTION void wait_for_earlier_kernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

KERNEL_FUNCTION float saturate(float value) { return __saturatef(value); }
KERNEL_FUNCTION double saturate(double value) { return fmin(fmax(value, 0.0), 1.0); }
KERNEL_FUNCTION uint fetch_increment(uint* counter) { return atomicAdd(counter, 1U); }
KERNEL_FUNCTION uint fetch_add(uint* counter, uint count) { return atomicAdd(counter, count); }

template <class Value>
struct Words {
    using Word = std::conditional_t<sizeof(Value) == 4, unsigned,
                                    std::conditional_t<sizeof(Value) == 8, uint2, uint4>>;
    static constexpr int count = sizeof(Value) / sizeof(Word);
    Word words[count];
};

// Streaming accesses, for data that is used once and should be the first to leave the cache.
template <class Value>
KERNEL_FUNCTION Value read_once(const Value* source) {
    Words<Value> value;
    for (int k = 0; k < value.count; ++k)
        value.words[k] = __ldcs(reinterpret_cast<const Words<Value>*>(source)->words + k);
    return __builtin_bit_cast(Value, value);
}

template <class Value>
KERNEL_FUNCTION void write_once(Value* target, Value value) {
    const auto parts = __builtin_bit_cast(Words<Value>, value);
    for (int k = 0; k < parts.count; ++k)
        __stcs(reinterpret_cast<Words<Value>*>(target)->words + k, parts.words[k]);
}

KERNEL_FUNCTION void add_int64(int64* total, int64 value) {
    atomicAdd(reinterpret_cast<unsigned long long*>(total), static_cast<unsigned long long>(value));
}

struct __align__(16) SixteenBytes {
    unsigned long long low, high;
    __device__ bool operator==(SixteenBytes other) const {
        return low == other.low && high == other.high;
    }
};

// Adds as many reals as fill `Bits`, and gives the first as it was before. It compares bit
// patterns: a NaN never equals itself, so comparing reals could spin for ever.
template <class Bits, class Real>
KERNEL_FUNCTION Real add_by_swapping(Real* sums, const Real* added) {
    constexpr int at_once = sizeof(Bits) / sizeof(Real);
    struct Piece {
        Real values[at_once];
    };
    Bits* const target = reinterpret_cast<Bits*>(sums);
    for (Bits expected = *target;;) {
        auto wanted = __builtin_bit_cast(Piece, expected);
        for (int k = 0; k < at_once; ++k) wanted.values[k] += added[k];
        const Bits found = atomicCAS(target, expected, __builtin_bit_cast(Bits, wanted));
        if (found == expected) return __builtin_bit_cast(Piece, found).values[0];
        expected = found;
    }
}

// Compute capability 9.0 swaps sixteen bytes at once, and adds four floats at once.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12030
#define WIDE_ATOMICS 1
#else
#define WIDE_ATOMICS 0
#endif

template <class Real>
KERNEL_FUNCTION void add_four_by_swapping(Real* sums, Real x, Real y, Real z, Real w) {
    using Bits = std::conditional_t<WIDE_ATOMICS, SixteenBytes, unsigned long long>;
    const Real added[] = {x, y, z, w};
#pragma unroll
    for (int first = 0; first < 4; first += sizeof(Bits) / sizeof(Real))
        add_by_swapping<Bits>(sums + first, added + first);
}

template <class Real>
KERNEL_FUNCTION void add_four_natively(Real* sums, Real x, Real y, Real z, Real w) {
    if constexpr (WIDE_ATOMICS && sizeof(Real) == 4) {
#if WIDE_ATOMICS
        atomicAdd(reinterpret_cast<float4*>(sums), make_float4(x, y, z, w));
#endif
    } else {
        atomicAdd(sums, x);
        if (y != 0) atomicAdd(sums + 1, y);
        atomicAdd(sums + 2, z);
        if (w != 0) atomicAdd(sums + 3, w);
    }
}

// Gives the sum as it was before.
template <class Real>
KERNEL_FUNCTION Real group_add(Real* sum, Real value, bool natively) {
    using Bits = std::conditional_t<sizeof(Real) == 4, unsigned, unsigned long long>;
    return natively ? atomicAdd(sum, value) : add_by_swapping<Bits>(sum, &value);
}

}  // namespace springtide::kernels
