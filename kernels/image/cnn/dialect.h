// What the network's kernels add to the dialect.

#if defined(__OPENCL_VERSION__)
#define UNROLLED _Pragma("unroll")
#define OPENCL_TUNED TUNED
#define IN_GROUP_MEMORY __local
#define PLACE_IN_GROUP ((uint)get_local_id(0))
#define GROUP_OF(size) __attribute__((reqd_work_group_size(size, 1, 1)))
#define FOR_ANY_LANES
typedef float Lanes;
#else
#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define OPENCL_TUNED 0
#define IN_GROUP_MEMORY
#define PLACE_IN_GROUP threadIdx.x
#define GROUP_OF(size)
#define FOR_ANY_LANES template <class Lanes>
#endif
