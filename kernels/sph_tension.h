// Surface tension, as a pressure of tension × curvature from the side where neighbours are missing.
// Normals and curvatures are each smoothed once: from raw ones, disorder in the surface feeds
// itself. docs/coupling-methods.md has the equations.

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

#define SPH_SURFACE_PARAMETERS                                                          \
    Work work, Grid grid, GLOBAL const uint *starts, GLOBAL const uint *keys FOR_TWINS, \
        GLOBAL const uint *cells, GLOBAL const Position *positions, GLOBAL const Vec4 *inward

// A normal's w is how exposed its particle is: 0 under the surface, where the rest is not needed.
// `steepness` turns a sum of slopes into the gradient of colour times h.
KERNEL void sph_normals(SPH_SURFACE_PARAMETERS, real steepness, GLOBAL Vec4* normals) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Vec4 own = inward[i];
        const real exposure = steepness * square_root(dot3(xyz(own), xyz(own))) - REAL(0.02);
        normals[i] = zero4();
        if (exposure <= 0) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const Vec4 other = inward[span.begin];
            if (other.w == own.w)
                sum = plus_scaled(
                    sum, xyz(other),
                    -separation_of(offset_to(span.centre, positions[span.begin])).falloff);
        }
        normals[i] = vec4(unit(scale(sum, steepness)), exposure);
    }
}

// The least-squares rate at which the normal turns along the surface, per tick.
KERNEL void sph_turning(SPH_SURFACE_PARAMETERS, real spacing, GLOBAL const Vec4* normals,
                        GLOBAL real* turnings) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || normals[i].w == 0) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Vec3 own = xyz(normals[i]);
        real turning = 0;
        real spread = REAL(0.01) * spacing * spacing;
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const Vec4 other = normals[span.begin];
            if (other.w == 0 || inward[span.begin].w != inward[i].w) continue;
            const Vec3 offset = offset_to(span.centre, positions[span.begin]);
            const Vec3 along = across(offset, unit(plus(own, xyz(other))));
            const real weight =
                separation_of(offset).falloff * other.w * saturate(1 + 2 * dot3(own, xyz(other)));
            turning += weight * dot3(minus(xyz(other), own), along);
            spread += weight * dot3(along, along);
        }
        turnings[i] = turning / spread;
    }
}

// `push` turns a turning times a pull into newtons.
KERNEL void sph_tension(SPH_SURFACE_PARAMETERS, real push, GLOBAL const Fluid* fluids,
                        GLOBAL const Vec4* motions, GLOBAL const Tag* tags,
                        GLOBAL const Vec4* normals, GLOBAL const real* turnings,
                        GLOBAL const Vec4* pulls, GLOBAL Vec4* forces) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || normals[i].w == 0) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        real turning = 0;
        real weights = 0;
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const uint j = span.begin;
            if (normals[j].w == 0 || inward[j].w != inward[i].w) continue;
            const real weight =
                separation_of(offset_to(span.centre, positions[j])).falloff * normals[j].w;
            turning += weight * turnings[j];
            weights += weight;
        }
        const Vec3 normal = xyz(normals[i]);
        const real size = push * (turning / weights) * dot3(xyz(pulls[i]), normal) *
                          saturate(normals[i].w / REAL(0.04)) *
                          volume_of(fluids[tags[i].object], tags[i], motions[i].w);
        forces[i] = plus4(forces[i], vec4(scale(normal, size), 0));
    }
}
