// How crowded the particles are, and the shift that evens them out.

// Adds the crowding by one layer, the fluid itself or the walls, to `away`, `centres` and `slopes`.
#define SPH_CROWDING_PARAMETERS                                                                  \
    Work work, Grid grid, SphConstants sph, GLOBAL const uint *starts, GLOBAL const uint *cells, \
        GLOBAL const Position *positions, int walls, GLOBAL const uchar *near,                   \
        GLOBAL const uint *layer_starts, GLOBAL const uint *layer_keys FOR_TWINS,                \
        GLOBAL const uint *layer_cells FOR_TWINS, GLOBAL const Position *layer_positions,        \
        GLOBAL Vec4 *away, GLOBAL Vec4 *centres, GLOBAL Vec4 *slopes

KERNEL void sph_crowding(SPH_CROWDING_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || (walls && !near[cells[i]])) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        Crowding sum = {zero4(), zero4(), zero4()};
        FOR_EACH_NEAR(span, grid, layer_starts, layer_keys, locus) {
            const Position other = layer_positions[span.begin];
            add_crowding(&sum, sph, offset_to(span.centre, other), walls ? other.w : 1);
        }
        store_crowding(sum, away + i, centres + i, slopes + i);
    }
}

// Turns `away` into the velocity of shifting, with the rate of compression that this makes as its
// w, and `slopes` into the acceleration that goes with it.
#define SPH_SHIFT_PARAMETERS                                                                      \
    Work work, Grid grid, SphConstants sph, GLOBAL const Clock *clock, GLOBAL const uint *starts, \
        GLOBAL const uint *keys FOR_TWINS, GLOBAL const uint *cells,                              \
        GLOBAL const Position *positions, GLOBAL const Vec4 *motions, GLOBAL const Tag *tags,     \
        GLOBAL const Vec4 *centres, GLOBAL Vec4 *away, GLOBAL Vec4 *slopes

KERNEL void sph_shift(SPH_SHIFT_PARAMETERS) {
    const real peak_speed = (real)bits_float(clock->peak_speed);
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Crowding crowding = {away[i], centres[i], slopes[i]};
        const Vec3 shift = scale(shift_of(sph, crowding), peak_speed);
        const Vec4 motion = motions[i];
        Carried sum = {{0, 0, 0}, {0, 0, 0}};
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            add_carried(&sum, offset_to(span.centre, positions[span.begin]), shift,
                        minus(xyz(motions[span.begin]), xyz(motion)));
        }
        away[i] = vec4(shift, shift_compression(sph, crowding, sum, shift, motion.w));
        slopes[i] =
            vec4(shift_acceleration(sph, crowding, sum, locus.position.w / tags[i].mass), 0);
    }
}
