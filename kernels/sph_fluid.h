// SPH between fluid particles. A step makes two passes over the pairs: `exchange` reads velocities
// and gives the new density, and `push` reads the pressure from that density. Each pass comes as a
// gather, and as a scatter that meets every pair once.

#define SPH_EXCHANGE_PARAMETERS                                                                    \
    Work work, Grid grid, SphConstants sph, GLOBAL const Vec3 *gravity, GLOBAL const Clock *clock, \
        GLOBAL const Fluid *fluids, GLOBAL const uint *starts, GLOBAL const uint *keys FOR_TWINS,  \
        GLOBAL const uint *cells, GLOBAL const Position *positions, GLOBAL const Vec4 *motions,    \
        GLOBAL const Tag *tags, GLOBAL Vec4 *forces

#define SPH_PUSH_PARAMETERS                                            \
    Work work, Grid grid, SphConstants sph, GLOBAL const uint *starts, \
        GLOBAL const uint *keys FOR_TWINS, GLOBAL const uint *cells,   \
        GLOBAL const Position *positions, GLOBAL Vec4 *forces

KERNEL void sph_exchange(SPH_EXCHANGE_PARAMETERS) {
    const real half_step = sph.half_step * clock->time_step;
    const Vec3 head = *gravity;
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Vec4 motion = motions[i];
        const Fluid fluid = fluids[tags[i].object];
        const Blend alike = blend_of(sph, head, fluid, fluid);
        Exchange sum = no_exchange();
        if (sph.mixture) {
            FOR_EACH_NEAR(span, grid, starts, keys, locus) {
                const uint j = span.begin;
                add_exchange(&sum, offset_to(span.centre, positions[j]), motion, motions[j],
                             blend_of(sph, head, fluid, fluids[tags[j].object]), half_step);
            }
        } else {
            FOR_EACH_NEAR(span, grid, starts, keys, locus) {
                add_exchange(&sum, offset_to(span.centre, positions[span.begin]), motion,
                             motions[span.begin], alike, half_step);
            }
        }
        forces[i] = plus4(forces[i], exchange_on(sph, sum, 1));
    }
}

KERNEL void sph_exchange_scatter(SPH_EXCHANGE_PARAMETERS, SINK_PARAMETERS) {
    const real half_step = sph.half_step * clock->time_step;
    const Vec3 head = *gravity;
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Vec4 motion = motions[i];
        const Fluid fluid = fluids[tags[i].object];
        Blend blend = blend_of(sph, head, fluid, fluid);
        Vec4 sum = zero4();
        FOR_EACH_LATER(span, grid, starts, keys, locus, i) {
            const uint j = span.begin;
            const Vec3 offset = offset_to(span.centre, positions[j]);
            if (dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) continue;
            if (sph.mixture) blend = blend_of(sph, head, fluid, fluids[tags[j].object]);
            Exchange pair = no_exchange();
            add_exchange(&pair, offset, motion, motions[j], blend, half_step);
            sum = plus4(sum, exchange_on(sph, pair, 1));
            deposit(sink, totals, forces, j, exchange_on(sph, pair, -1));
        }
        deposit(sink, totals, forces, i, sum);
    }
}

KERNEL_FUNCTION real compression_rate(SphConstants sph, Fluid fluid, Tag tag, real squeeze) {
    return sph.compression * size_of(fluid, tag) * squeeze;
}

KERNEL_FUNCTION real compressed(SphConstants sph, real compression, real rate, real time_step) {
    return greater(compression + time_step * rate, sph.least_compression);
}

// Stores a particle's state at this compression, and gives its load.
KERNEL_FUNCTION real settle_pressure(SphConstants sph, GLOBAL Clock* clock, Fluid fluid, Tag tag,
                                     real compression, GLOBAL FluidState* stored) {
    if (compression > 1) raise_fault(clock, tag.id, FAULT_DEFORMED);
    const real felt = sph.holds_tension ? compression : greater(compression, REAL(0));
    const FluidState state = {tait_pressure(sph.bulk_modulus, felt),
                              fluid.density * (1 + compression)};
    *stored = state;
    const real volume = volume_of(fluid, tag, compression);
    return state.pressure * volume * volume;
}

// Advances the density by a whole step and finds the pressure. `Position.w` becomes the load, and
// the accumulator's w the rate of compression.
KERNEL void sph_compress(Work work, uint cell_count, SphConstants sph, GLOBAL Clock* clock,
                         GLOBAL const Fluid* fluids, GLOBAL const uint* starts,
                         GLOBAL const Tag* tags, int walled, GLOBAL const Vec4* wall_forces,
                         GLOBAL Vec4* forces, GLOBAL Position* positions, GLOBAL Vec4* motions,
                         GLOBAL FluidState* states) {
    const real time_step = clock->time_step;
    FOR_EACH(i) {
        if (i >= starts[cell_count]) continue;
        const Fluid fluid = fluids[tags[i].object];
        const real rate =
            compression_rate(sph, fluid, tags[i], forces[i].w + (walled ? wall_forces[i].w : 0));
        const real compression = compressed(sph, motions[i].w, rate, time_step);
        forces[i].w = rate;
        motions[i].w = compression;
        positions[i].w = settle_pressure(sph, clock, fluid, tags[i], compression, states + i);
    }
}

KERNEL void sph_push(SPH_PUSH_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const Position other = positions[span.begin];
            sum = add_push(sum, offset_to(span.centre, other), locus.position.w + other.w);
        }
        forces[i] = plus4(forces[i], vec4(scale(sum, sph.push), 0));
    }
}

KERNEL void sph_push_scatter(SPH_PUSH_PARAMETERS, SINK_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_LATER(span, grid, starts, keys, locus, i) {
            const Position other = positions[span.begin];
            const Vec3 offset = offset_to(span.centre, other);
            if (dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) continue;
            const Vec3 pair = add_push(vec3(0, 0, 0), offset, locus.position.w + other.w);
            sum = plus(sum, pair);
            deposit(sink, totals, forces, span.begin, vec4(scale(pair, -sph.push), 0));
        }
        deposit(sink, totals, forces, i, vec4(scale(sum, sph.push), 0));
    }
}
