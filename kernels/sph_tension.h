// Surface tension, as a pressure of tension × curvature from the side where neighbours are missing.
// It has the form of the pressure force, so the two balance however the particles lie.
// docs/methods.md has the equations.

typedef struct {
    real steepness;  // turns the sum of slopes into the gradient of colour times h
    real bends;      // the dimensions of a surface
    real inset;      // ticks from the surface to the particles that measure it
} TensionConstants;

// Adds the slopes towards one layer: the fluid itself, or walls. `inward` counts what has the
// particle's own tension, and `pulls` weighs each neighbour by its tension.
KERNEL void sph_colour(Work work, Grid grid, GLOBAL const Fluid* fluids,
                       GLOBAL const real* tensions, GLOBAL const uint* starts,
                       GLOBAL const uint* cells, GLOBAL const Position* positions,
                       GLOBAL const Vec4* motions, GLOBAL const Tag* tags, int walls,
                       GLOBAL const uchar* near, GLOBAL const uint* layer_starts,
                       GLOBAL const uint* layer_keys FOR_TWINS,
                       GLOBAL const Position* layer_positions, GLOBAL Vec4* inward,
                       GLOBAL Vec4* pulls) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || (walls && !near[cells[i]])) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const real own = tensions[tags[i].object];
        Vec3 alike = xyz(inward[i]);
        Vec3 pull = xyz(pulls[i]);
        FOR_EACH_NEAR(span, grid, layer_starts, layer_keys, locus) {
            const uint j = span.begin;
            const Vec3 offset = offset_to(span.centre, layer_positions[j]);
            const real volume = walls ? layer_positions[j].w
                                      : volume_of(fluids[tags[j].object], tags[j], motions[j].w);
            const real slope = volume * cube(separation_of(offset).falloff);
            const real between_them = walls ? 0 : magnitude(tensions[tags[j].object] - own);
            alike = plus_scaled(alike, offset, between_them == 0 ? slope : 0);
            pull = plus_scaled(pull, offset, slope * (own - between_them / 2));
        }
        inward[i] = vec4(alike, own);
        pulls[i] = vec4(pull, 0);
    }
}

// The outward normal, and in w the gradient of colour times h.
KERNEL_FUNCTION Vec4 surface_from(TensionConstants tension, Vec4 inward) {
    const Vec3 slope = scale(xyz(inward), -tension.steepness);
    return vec4(unit(slope), square_root(dot3(slope, slope)));
}

KERNEL void sph_tension(Work work, Grid grid, SphConstants sph, TensionConstants tension,
                        GLOBAL const Fluid* fluids, GLOBAL const uint* starts,
                        GLOBAL const uint* keys FOR_TWINS, GLOBAL const uint* cells,
                        GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                        GLOBAL const Tag* tags, GLOBAL const Vec4* inward, GLOBAL const Vec4* pulls,
                        GLOBAL Vec4* forces) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Vec4 own = surface_from(tension, inward[i]);
        const real exposed = saturate((own.w - REAL(0.02)) / REAL(0.04));
        if (exposed == 0) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        // The least-squares rate at which the normal turns along the surface.
        real turning = 0;
        real spread = REAL(0.01) * sph.spacing * sph.spacing;
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            if (inward[span.begin].w != inward[i].w) continue;
            const Vec3 offset = offset_to(span.centre, positions[span.begin]);
            const Vec4 other = surface_from(tension, inward[span.begin]);
            const Vec3 along = across(offset, unit(plus(xyz(own), xyz(other))));
            const real weight = separation_of(offset).falloff *
                                saturate((other.w - REAL(0.1)) / REAL(0.2)) *
                                saturate(1 + 2 * dot3(xyz(own), xyz(other)));
            turning += weight * dot3(minus(xyz(other), xyz(own)), along);
            spread += weight * dot3(along, along);
        }
        const real inner = turning / spread;
        const real curvature = tension.bends * inner /
                               greater(1 + tension.inset * inner, REAL(0.5)) * grid.ticks_per_metre;
        const real volume = volume_of(fluids[tags[i].object], tags[i], motions[i].w);
        forces[i] = plus4(
            forces[i], vec4(scale(xyz(pulls[i]), 2 * exposed * curvature * sph.push * volume), 0));
    }
}
