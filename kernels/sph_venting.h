// Where air has reached at the start. The density pass spreads it from there.

// Under gravity, fluid that bears no weight is falling through the air.
KERNEL void mark_vented(Work work, uint cell_count, GLOBAL const uint* starts,
                        GLOBAL const Vec4* motions, GLOBAL real* airs) {
    FOR_EACH(i) {
        if (i < starts[cell_count]) airs[i] = motions[i].w <= 0 ? 1 : 0;
    }
}
