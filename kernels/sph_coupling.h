// SPH between the fluid and the boundary that moves. Each pair's force acts on both: through the
// sink, or by a second gather from the sample's side. A sample's load is kept under its id.

KERNEL void sph_boundary_squeeze(SPH_BOUNDARY_SQUEEZE_PARAMETERS) {
    const real half_step = sph.half_step * clock->time_step;
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || !near[cells[i]]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Vec3 velocity = xyz(motions[i]);
        real sum = 0;
        FOR_EACH_NEAR(span, grid, layer_starts, layer_keys, locus) {
            const Position other = layer_positions[span.begin];
            sum = add_boundary_squeeze(sum, offset_to(span.centre, other), other.w,
                                       minus(xyz(layer_motions[span.begin]), velocity), half_step);
        }
        forces[i].w += sum / size_of(fluids[tags[i].object], tags[i]);
    }
}

// Also keeps each pressure under its sample's id, for inlets.
KERNEL void sph_boundary_pressure(SPH_BOUNDARY_PRESSURE_PARAMETERS) {
    FOR_EACH(s) {
        if (s >= layer_starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, layer_positions[s], layer_cells[s]);
        const Vec3 felt = plus(*gravity, xyz(samples[s].head));
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            sum = add_extrapolation(sum, felt, offset_to(span.centre, positions[span.begin]),
                                    states[span.begin]);
        }
        pressures[layer_tags[s].id] = samples[s].head.w = wall_pressure_of(sum);
    }
}

// Samples with ids from `first_id` get the reaction through the sink.
KERNEL_FUNCTION void push_off_boundary(SPH_BOUNDARY_PUSH_PARAMETERS, uint first_id,
                                       GLOBAL Vec4* loads, SINK_PARAMETERS, bool scatter) {
    const Vec3 head = *gravity;
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || !near[cells[i]]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Bather own = bather_of(fluids[tags[i].object], tags[i], motions[i], states[i]);
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, layer_starts, layer_keys, locus) {
            const uint s = span.begin;
            const Vec3 offset = offset_to(span.centre, layer_positions[s]);
            if (dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) continue;
            const Vec3 pair = boundary_force(sph, head, boundary, own, offset, layer_positions[s].w,
                                             layer_motions[s], samples[s].wall, samples[s].head.w);
            sum = plus(sum, pair);
            if (scatter && layer_tags[s].id >= first_id)
                deposit(sink, totals, loads, layer_tags[s].id, vec4(scale(pair, -1), 0));
        }
        forces[i] = plus4(forces[i], vec4(sum, 0));
    }
}

#define SPH_BOUNDARY_PUSH_ARGUMENTS                                                          \
    work, grid, sph, gravity, fluids, starts, keys, cells, positions, motions, tags, states, \
        layer_starts, layer_keys, layer_cells, layer_positions, layer_motions, layer_tags,   \
        boundary, samples, near, forces

KERNEL void sph_boundary_push(SPH_BOUNDARY_PUSH_PARAMETERS) {
    const Sink none = {0, 0, 0, 0, 0};
    push_off_boundary(SPH_BOUNDARY_PUSH_ARGUMENTS, 0, forces, none, (GLOBAL whole*)forces, false);
}

KERNEL void sph_boundary_scatter(SPH_BOUNDARY_PUSH_PARAMETERS, uint first_id, GLOBAL Vec4* loads,
                                 SINK_PARAMETERS) {
    push_off_boundary(SPH_BOUNDARY_PUSH_ARGUMENTS, first_id, loads, sink, totals, true);
}

// The reaction on the samples with ids from `first_id`, gathered.
KERNEL void sph_boundary_load(SPH_BOUNDARY_LOAD_PARAMETERS) {
    const Vec3 head = *gravity;
    FOR_EACH(s) {
        if (s >= layer_starts[grid.cell_count] || layer_tags[s].id < first_id) continue;
        const Locus locus = locate(grid, layer_positions[s], layer_cells[s]);
        const BoundarySample sample = samples[s];
        const Vec4 motion = layer_motions[s];
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const uint j = span.begin;
            const Vec3 offset = offset_to(positions[j], span.centre);
            if (dot3(offset, offset) >= RADIUS_TICKS * RADIUS_TICKS) continue;
            sum = minus(sum, boundary_force(
                                 sph, head, boundary,
                                 bather_of(fluids[tags[j].object], tags[j], motions[j], states[j]),
                                 offset, locus.position.w, motion, sample.wall, sample.head.w));
        }
        loads[layer_tags[s].id] = vec4(sum, 0);
    }
}
