// The kernel dialect in OpenCL C 1.2. The host defines DOUBLE_PRECISION and FAST_MATHS as 0 or 1,
// and NVIDIA as the major compute capability of an NVIDIA GPU, whose compiler takes inline PTX, or
// else 0.
typedef long int64;
#if DOUBLE_PRECISION
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef ulong fixed_point;
typedef long fixed_offset;
#else
typedef float real;
typedef uint fixed_point;
typedef int fixed_offset;
#endif

#define KERNEL __kernel
#define KERNEL_FUNCTION static inline __attribute__((always_inline))
#define GLOBAL __global
#define FOR_EACH(item) \
    for (uint item = work.begin + get_global_id(0); item < work.end; item += get_global_size(0))

#define UNROLL_BY_FOUR _Pragma("unroll 4")
#define IN_LANES _Pragma("unroll")

#define read_once(source) (*(source))
#define write_once(target, value) (*(target) = (value))

#define GROUP_MEMORY __local
#define IN_GROUP __local
#define GROUP_INDEX ((uint)get_group_id(0))
#define GROUP_THREAD ((uint)get_local_id(0))
// The runs of `size` items that are this work group's. It may have no more threads than that.
#define FOR_EACH_GROUP(group, size) \
    for (uint group = GROUP_INDEX; (group) * (size) < work.end; (group) = work.end / (size) + 1)
#define FOR_EACH_IN_GROUP(item, count) \
    for (uint item = get_local_id(0); item < (count); item += get_local_size(0))
#define wait_for_group() barrier(CLK_LOCAL_MEM_FENCE)
#define group_increment atomic_inc

#if FAST_MATHS
#define inverse_root rsqrt
#else
#define inverse_root(value) (1 / sqrt(value))
#endif
#define square_root sqrt
#define exp_of exp
#define log_of log
#define magnitude fabs
#define nearest_int64 convert_long_rte
#define round_down floor
#define round_up ceil
#define round_nearest rint
#define lesser fmin
#define greater fmax
#define float_bits as_uint
#define bits_float as_float
#define leading_zeros clz
#define fetch_increment atomic_inc
#define fetch_add atomic_add
#define lower_to atomic_min
#define raise_to atomic_max
#define exchange_with atomic_xchg

KERNEL_FUNCTION real saturate(real value) { return clamp(value, (real)0, (real)1); }
