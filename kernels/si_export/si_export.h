// Positions in metres, for other libraries to read on the device. `corner` is the grid's.

KERNEL_FUNCTION Vec4 in_metres(Grid grid, Vec3 corner, Home home, Position position) {
    const Home origin = {0, 0, 0, 0};
    const Vec3 units = units_from(grid, origin, home, position);
    return vec4(plus_scaled(corner, units, 1 / grid.units_per_metre), 0);
}

KERNEL void fluid_in_metres(Work work, Grid grid, Vec3 corner, GLOBAL const uint* cells,
                            GLOBAL const Position* positions, GLOBAL Vec4* points) {
    FOR_EACH(i) {
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Home home = {locus.x, locus.y, locus.z, 0};
        points[i] = in_metres(grid, corner, home, positions[i]);
    }
}

// A point that has left the domain is put `nowhere`.
KERNEL void solids_in_metres(Work work, Grid grid, Vec3 corner, Vec3 nowhere,
                             GLOBAL const Home* homes, GLOBAL const Position* positions,
                             GLOBAL Vec4* points) {
    FOR_EACH(i) {
        points[i] = positions[i].w == 0 ? vec4(nowhere, 0)
                                        : in_metres(grid, corner, homes[i], positions[i]);
    }
}
