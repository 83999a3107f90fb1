// The mouse spring draws what it holds towards its own velocity, with a bounded force,
// so that no move of the mouse can tear a body or outrun the fluid's sound.

typedef struct {
    Home home;
    Position position;
    Vec3 velocity;  // m/s
    real rate;      // 1/s
    real most;      // m/s^2
    real reach;     // fixed-point units, in fluid
} Grip;

KERNEL_FUNCTION Vec3 pull_of(Grip grip, Vec3 velocity) {
    const Vec3 wanted = scale(minus(grip.velocity, velocity), grip.rate);
    return scale(wanted, grip.most / greater(square_root(dot3(wanted, wanted)), grip.most));
}

// A load is the mass that a point pulls along: its share of the whole body's.
KERNEL void pull_solids(Work work, GLOBAL const Grip* grips, GLOBAL const uint* points,
                        GLOBAL const real* loads, GLOBAL const Vec4* motions, GLOBAL Vec4* forces) {
    const Grip grip = grips[0];
    FOR_EACH(k) {
        const uint i = points[k];
        forces[i] = plus4(forces[i], vec4(scale(pull_of(grip, xyz(motions[i])), loads[k]), 0));
    }
}

KERNEL void stir_fluid(Work work, Grid grid, GLOBAL const Grip* grips, GLOBAL const uint* starts,
                       GLOBAL const uint* cells, GLOBAL const Position* positions,
                       GLOBAL const Vec4* motions, GLOBAL const Tag* tags, GLOBAL Vec4* forces) {
    const Grip grip = grips[0];
    const Vec3 centre = units_from(grid, grip.home, grip.home, grip.position);
    const uint live = starts[grid.cell_count];
    FOR_EACH(i) {
        if (i >= live) continue;
        const Position position = positions[i];
        const Locus locus = locate(grid, position, cells[i]);
        const Home home = {locus.x, locus.y, locus.z, 0};
        const Vec3 offset =
            scale(minus(units_from(grid, grip.home, home, position), centre), 1 / grip.reach);
        const real share = 1 - dot3(offset, offset);
        if (share <= 0) continue;
        forces[i] =
            plus4(forces[i], vec4(scale(pull_of(grip, xyz(motions[i])), share * tags[i].mass), 0));
    }
}
