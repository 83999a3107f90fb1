// What a run needs to raise its sound speed: a histogram of the compression, and the change itself.

// Counts each particle at the highest of the rising `levels` that its compression is above. Integer
// counts do not depend on the order of the threads.
KERNEL void count_compressed(Work work, uint cell_count, Slab slab, uint level_count,
                             GLOBAL const real* levels, GLOBAL const uint* starts,
                             GLOBAL const uint* cells, GLOBAL const Vec4* motions,
                             GLOBAL uint* counts) {
    FOR_EACH(i) {
        if (i >= starts[cell_count] || !lies_in(slab, cells, i)) continue;
        const real compression = motions[i].w;
        uint passed = 0;
        while (passed < level_count && compression > levels[passed]) ++passed;
        if (passed > 0) fetch_increment(counts + (passed - 1));
    }
}

// Gives each particle the compression that keeps its pressure when the bulk modulus is multiplied
// by `stiffening`, which is from 1 to 9. Expanded fluid with no pressure keeps its density.
KERNEL void keep_pressures(Work work, uint cell_count, real stiffening, int holds_tension,
                           GLOBAL const uint* starts, GLOBAL Vec4* motions) {
    FOR_EACH(i) {
        if (i >= starts[cell_count]) continue;
        const real before = motions[i].w;
        if (before < 0 && !holds_tension) continue;
        // Newton's method on Tait's equation, from above.
        const real pressure = tait_pressure(1, before) / stiffening;
        real compression = lesser(pressure, greater(before, REAL(0)));
        for (int turn = 0; turn < 8; ++turn)
            compression -= (tait_pressure(1, compression) - pressure) /
                           cube((1 + compression) * (1 + compression));
        motions[i].w = compression;
    }
}
