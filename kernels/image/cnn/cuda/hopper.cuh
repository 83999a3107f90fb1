// Wrappers for the PTX instructions of compute capability 9.0 that warpgroups.cuh uses:
// asynchronous bulk copies into shared memory, the mbarriers that signal their completion, and
// asynchronous matrix products (wgmma). A warpgroup is four warps that issue one product together.
#pragma once

#include "kernels/image/cnn/cuda/fragments.cuh"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define WARPGROUPS 1

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

KERNEL_FUNCTION uint shared_address(const void* pointer) {
    return uint(__cvta_generic_to_shared(pointer));
}

KERNEL_FUNCTION void start_barrier(uint barrier, uint arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals)
                 : "memory");
}

KERNEL_FUNCTION void arrive_expecting(uint barrier, uint bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

KERNEL_FUNCTION void copy_in_bulk(uint to, const void* from, uint bytes, uint barrier) {
    asm volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
            "r"(to),
        "l"(from), "r"(bytes), "r"(barrier)
        : "memory");
}

KERNEL_FUNCTION void wait_at_barrier(uint barrier, uint parity) {
    for (uint passed = 0; !passed;) {
        asm volatile(
            "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
            "selp.u32 %0, 1, 0, p; }"
            : "=r"(passed)
            : "r"(barrier), "r"(parity)
            : "memory");
    }
}

// Makes this thread's stores to shared memory visible to the asynchronous copies and products.
KERNEL_FUNCTION void publish_stores() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

KERNEL_FUNCTION void wait_for_warpgroup(uint warpgroup) {
    asm volatile("bar.sync %0, 128;" ::"r"(warpgroup + 1) : "memory");
}

// Builds the wgmma descriptor for 16 columns of a matrix in shared memory. The matrix is stored as
// [column / 8][row][8] with no swizzle, so an operand can start at any row. `distance` is the
// stride from one group of 8 columns to the next. Both arguments are in units of 16 bytes.
KERNEL_FUNCTION std::uint64_t describe_matrix(uint address, uint distance) {
    constexpr std::uint64_t eight_rows = 8;
    return eight_rows << 32U | (distance << 16U) + address;
}

// A compiler barrier for the accumulators, which wgmma updates asynchronously. It stops other uses
// of them from being moved in among the products.
template <uint Count>
KERNEL_FUNCTION void pin(float (&sums)[Count]) {
    UNROLLED for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

template <uint Count>
KERNEL_FUNCTION void begin_products(float (&sums)[Count]) {
    pin(sums);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

KERNEL_FUNCTION void end_products() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <uint Count>
KERNEL_FUNCTION void wait_for_products(float (&sums)[Count]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(sums);
}

#define SUMS_4(k) "+f"(sums[k]), "+f"(sums[k + 1]), "+f"(sums[k + 2]), "+f"(sums[k + 3])
#define SUMS_16(k) SUMS_4(k), SUMS_4(k + 4), SUMS_4(k + 8), SUMS_4(k + 12)
#define SUMS_48(k) SUMS_16(k), SUMS_16(k + 16), SUMS_16(k + 32)
#define FIRST_48                                                                       \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "           \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, " \
    "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define SECOND_48                                                                      \
    "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, " \
    "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, " \
    "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"

// These add 64 pixels × 16 planes times 16 planes × 96 or 192 columns to the sums.
KERNEL_FUNCTION void queue_product(float (&sums)[48], std::uint64_t values, std::uint64_t weights) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n96k16.f32.f16.f16 {" FIRST_48
                 "}, %48, %49, 1, 1, 1, 0, 0;"
                 : SUMS_48(0)
                 : "l"(values), "l"(weights));
}

KERNEL_FUNCTION void queue_product(float (&sums)[96], std::uint64_t values, std::uint64_t weights) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n192k16.f32.f16.f16 {" FIRST_48 ", " SECOND_48
                 "}, %96, %97, 1, 1, 1, 0, 0;"
                 : SUMS_48(0), SUMS_48(48)
                 : "l"(values), "l"(weights));
}

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels

#else
#define WARPGROUPS 0
#endif
