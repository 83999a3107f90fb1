// Reductions for probes. Item k of n takes elements k, k + n, k + 2n and so on, and the host
// finishes the job, so that the result does not depend on timing.

// The furthest that an object's particles lie along an axis. Whole cells and ticks are kept apart,
// so that no precision is lost in a long domain.
KERNEL void find_front(Work work, uint items, Grid grid, uint object, Vec3 direction,
                       GLOBAL const uint* starts, GLOBAL const uint* cells,
                       GLOBAL const Position* positions, GLOBAL const Tag* tags,
                       GLOBAL Vec4* fronts) {
    FOR_EACH(item) {
        // x: cells; y: ticks; w: 1 once a particle is found.
        Vec4 front = zero4();
        for (uint i = item; i < starts[grid.cell_count]; i += items) {
            if (tags[i].object != object) continue;
            const Locus locus = locate(grid, positions[i], cells[i]);
            const real whole = dot3(direction, vec3((real)locus.x, (real)locus.y, (real)locus.z));
            const real part = dot3(direction, locus.inside);
            if (front.w == 0 || whole > front.x || (whole == front.x && part > front.y)) {
                front = vec4(vec3(whole, part, 0), 1);
            }
        }
        fronts[item] = front;
    }
}

KERNEL void sum_vectors(Work work, uint items, uint count, GLOBAL const Vec4* values,
                        GLOBAL Vec4* sums) {
    FOR_EACH(item) {
        Vec4 sum = zero4();
        for (uint i = item; i < count; i += items) sum = plus4(sum, values[i]);
        sums[item] = sum;
    }
}
