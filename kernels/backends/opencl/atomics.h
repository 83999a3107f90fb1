// Atomic sums in OpenCL C 1.2, which has none for floats.
//
// The loops compare bit patterns: a NaN never equals itself, so comparing reals could spin for
// ever. A plain read of the sum would race with the other writers, so they start from a guess of
// zero. On NVIDIA's GPUs that read is defined, and saves a swap.
#define FIRST_GUESS(target) (NVIDIA ? *(target) : 0)

// Gives the sum as it was before.
#define DEFINE_SWAPPING(name, space, Value, Bits, swap)                                         \
    KERNEL_FUNCTION Value name(space real* sum, Value added) {                                  \
        volatile space Bits* const target = (volatile space Bits*)sum;                          \
        for (Bits expected = FIRST_GUESS(target);;) {                                           \
            const Bits found = swap(target, expected, as_##Bits(as_##Value(expected) + added)); \
            if (found == expected) return as_##Value(found);                                    \
            expected = found;                                                                   \
        }                                                                                       \
    }

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define add_int64 atom_add
#define swap_wide atom_cmpxchg
#else
// The host refuses the strategies that would reach these: `fixed`, and `cas` in double precision.
#define add_int64(total, value)
#define swap_wide(target, expected, wanted) (expected)
#endif
#define group_add_int64 add_int64

#if DOUBLE_PRECISION
DEFINE_SWAPPING(add_by_swapping, __global, double, ulong, swap_wide)
DEFINE_SWAPPING(group_add_by_swapping, __local, double, ulong, swap_wide)
#else
DEFINE_SWAPPING(add_by_swapping, __global, float, uint, atomic_cmpxchg)
DEFINE_SWAPPING(add_two_by_swapping, __global, float2, ulong, swap_wide)
DEFINE_SWAPPING(group_add_by_swapping, __local, float, uint, atomic_cmpxchg)
#endif

// A work group's memory has no float atomics on any device.
#define group_add(sum, value, natively) group_add_by_swapping(sum, value)

KERNEL_FUNCTION void add_four_by_swapping(GLOBAL real* sums, real x, real y, real z, real w) {
#if !DOUBLE_PRECISION && defined(cl_khr_int64_base_atomics)
    add_two_by_swapping(sums, (float2)(x, y));
    add_two_by_swapping(sums + 2, (float2)(z, w));
#else
    if (x != 0) add_by_swapping(sums, x);
    if (y != 0) add_by_swapping(sums + 1, y);
    if (z != 0) add_by_swapping(sums + 2, z);
    if (w != 0) add_by_swapping(sums + 3, w);
#endif
}

#if NVIDIA >= 9 && !DOUBLE_PRECISION
KERNEL_FUNCTION void add_four_natively(GLOBAL real* sums, real x, real y, real z, real w) {
    __asm__ volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(sums), "f"(x), "f"(y),
                     "f"(z), "f"(w));
}
#elif NVIDIA >= 6
KERNEL_FUNCTION void add_natively(GLOBAL real* sum, real value) {
#if DOUBLE_PRECISION
    if (value != 0) __asm__ volatile("red.global.add.f64 [%0], %1;" ::"l"(sum), "d"(value));
#else
    if (value != 0) __asm__ volatile("red.global.add.f32 [%0], %1;" ::"l"(sum), "f"(value));
#endif
}

KERNEL_FUNCTION void add_four_natively(GLOBAL real* sums, real x, real y, real z, real w) {
    add_natively(sums, x);
    add_natively(sums + 1, y);
    add_natively(sums + 2, z);
    add_natively(sums + 3, w);
}
#else
// The host refuses `atomic` here.
#define add_four_natively add_four_by_swapping
#endif
