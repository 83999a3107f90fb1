// The kernel dialect in OpenCL C 1.2. The host defines DOUBLE_PRECISION as 0 or 1.
#if DOUBLE_PRECISION
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef ulong tick;
typedef long tick_offset;
#else
typedef float real;
typedef uint tick;
typedef int tick_offset;
#endif

#define KERNEL __kernel
#define KERNEL_FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define FOR_EACH(item) \
    for (uint item = work.begin + get_global_id(0); item < work.end; item += get_global_size(0))

#define square_root sqrt
#define inverse_root rsqrt
#define round_down floor
#define round_up ceil
#define round_nearest rint
#define lesser fmin
#define greater fmax
#define float_bits as_uint
#define bits_float as_float
#define leading_zeros clz
#define fetch_increment atomic_inc
#define lower_to atomic_min
#define raise_to atomic_max

KERNEL_FUNCTION real saturate(real value) { return clamp(value, (real)0, (real)1); }

// The loops compare bit patterns: a NaN never equals itself, so comparing reals could spin for
// ever. They start from a guess of zero, since a plain read would race with the other writers.
#if !DOUBLE_PRECISION
KERNEL_FUNCTION void add_by_swapping(GLOBAL real* sum, real value) {
    for (uint expected = 0;;) {
        const uint found = atomic_cmpxchg((volatile GLOBAL uint*)sum, expected,
                                          as_uint(as_float(expected) + value));
        if (found == expected) return;
        expected = found;
    }
}
#elif defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
KERNEL_FUNCTION void add_by_swapping(GLOBAL real* sum, real value) {
    for (ulong expected = 0;;) {
        const ulong found = atom_cmpxchg((volatile GLOBAL ulong*)sum, expected,
                                         as_ulong(as_double(expected) + value));
        if (found == expected) return;
        expected = found;
    }
}
#else
// The host refuses `cas` on this device. Were it run, the NaN would stop the simulation.
KERNEL_FUNCTION void add_by_swapping(GLOBAL real* sum, real value) { *sum = NAN; }
#endif

// OpenCL 1.2 has no float atomics, and the host refuses `atomic` here.
#define add_natively add_by_swapping
