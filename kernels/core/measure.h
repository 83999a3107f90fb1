// Reductions for probes. Item k of n takes elements k, k + n, k + 2n and so on, and the host
// finishes the job, so that the result does not depend on timing.

KERNEL_FUNCTION Vec3 cell_in_whole(Grid grid, Locus locus) {
    return vec3((real)(grid.x.first + locus.x), (real)(grid.y.first + locus.y),
                (real)(grid.z.first + locus.z));
}

// The furthest that an object's particles lie along an axis. Whole cells and fixed-point units are
// kept apart, so that no precision is lost in a long domain.
KERNEL void find_front(Work work, uint items, Grid grid, uint object, Vec3 direction,
                       GLOBAL const uint* starts, GLOBAL const uint* cells,
                       GLOBAL const Position* positions, GLOBAL const Tag* tags,
                       GLOBAL Vec4* fronts) {
    FOR_EACH(item) {
        // x: cells; y: fixed-point units; w: 1 once a particle is found.
        Vec4 front = zero4();
        for (uint i = item; i < starts[grid.cell_count]; i += items) {
            if (fluid_index(tags[i]) != object) continue;
            const Locus locus = locate(grid, positions[i], cells[i]);
            const real whole = dot3(direction, cell_in_whole(grid, locus));
            const real part = dot3(direction, locus.inside);
            if (front.w == 0 || whole > front.x || (whole == front.x && part > front.y)) {
                front = vec4(vec3(whole, part, 0), 1);
            }
        }
        fronts[item] = front;
    }
}

// The moment and the mass of the particles that have this object or this id. Each item leaves two
// vectors: those sums, and the cell that its offsets are from.
KERNEL void weigh_fluid(Work work, uint items, Grid grid, Slab slab, uint object, int64 id,
                        GLOBAL const uint* starts, GLOBAL const uint* cells,
                        GLOBAL const Position* positions, GLOBAL const Tag* tags,
                        GLOBAL Vec4* sums) {
    const Vec3 widths = vec3((real)grid.x.width, (real)grid.y.width, (real)grid.z.width);
    FOR_EACH(item) {
        Vec4 sum = zero4();
        Vec3 origin = vec3(0, 0, 0);
        for (uint i = item; i < starts[grid.cell_count]; i += items) {
            const Tag tag = tags[i];
            if ((fluid_index(tag) != object && whole_id(tag) != id) || !lies_in(slab, cells, i))
                continue;
            const Locus locus = locate(grid, positions[i], cells[i]);
            const Vec3 cell = cell_in_whole(grid, locus);
            if (sum.w == 0) origin = cell;
            const Vec3 away = minus(cell, origin);
            const Vec3 offset =
                plus(locus.inside, vec3(away.x * widths.x, away.y * widths.y, away.z * widths.z));
            sum = plus4(sum, vec4(scale(offset, tag.mass), tag.mass));
        }
        sums[2 * (size_t)item] = sum;
        sums[2 * (size_t)item + 1] = vec4(origin, 0);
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
