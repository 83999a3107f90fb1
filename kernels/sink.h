// Sinks: how a kernel that visits each pair once adds to sums that other threads add to as well.

#define SINK_ATOMIC 0
#define SINK_CAS 1

KERNEL_FUNCTION void deposit_real(int sink, GLOBAL real* sum, real value) {
    if (value == 0) return;
    if (sink == SINK_ATOMIC) {
        add_natively(sum, value);
        return;
    }
    add_by_swapping(sum, value);
}

KERNEL_FUNCTION void deposit(int sink, GLOBAL Vec4* sum, Vec4 value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    // Compute capability 9.0 adds four floats in one atomic operation.
    if constexpr (sizeof(real) == 4) {
        if (sink == SINK_ATOMIC) {
            atomicAdd((float4*)sum, make_float4(value.x, value.y, value.z, value.w));
            return;
        }
    }
#endif
    deposit_real(sink, &sum->x, value.x);
    deposit_real(sink, &sum->y, value.y);
    deposit_real(sink, &sum->z, value.z);
    deposit_real(sink, &sum->w, value.w);
}
