// What probes and output measure of a state. Lengths are in metres. In a sum, item k of n takes
// elements k, k + n and so on, so that the result does not depend on timing.

// The ids from `first` up to `end`. If they are equal, every particle of a layer.
typedef struct {
    uint first, end;
} IdRange;

// Each item leaves a force and its moment. With a range of ids, the forces go by id, and otherwise
// by sorted place. If it `wraps`, a place across a periodic face counts by its nearest image.
KERNEL void sum_loads(Work work, uint items, Grid grid, ContactConstants contact, Spot about,
                      int wraps, IdRange ids, GLOBAL const uint* starts, GLOBAL const uint* cells,
                      GLOBAL const Position* positions, GLOBAL const Tag* tags,
                      GLOBAL const Vec4* forces, GLOBAL Vec4* sums) {
    const bool by_id = ids.first < ids.end;
    FOR_EACH(item) {
        Vec3 force = vec3(0, 0, 0);
        Vec3 moment = force;
        for (uint i = item; i < starts[grid.cell_count]; i += items) {
            const uint index = by_id ? tags[i].id : i;
            if (by_id && (index < ids.first || index >= ids.end)) continue;
            const Vec3 push = xyz(forces[index]);
            if (push.x == 0 && push.y == 0 && push.z == 0) continue;
            const Spot spot = spot_in_grid(grid, contact, positions[i], cells[i]);
            const Vec3 arm =
                wraps ? nearest_offset(grid, contact, about, spot) : spot_to(contact, about, spot);
            force = plus(force, push);
            moment = plus(moment, cross3(arm, push));
        }
        sums[2 * (size_t)item] = vec4(force, 0);
        sums[2 * (size_t)item + 1] = vec4(moment, 0);
    }
}

// The host's FluidBox.
typedef struct {
    Spot centre;
    Vec3 half_size;
    Vec3 normal;  // the axis of a flow rate, or zero for a volume
    real spacing;
} MeasuredBox;

// How much a particle counts, by its offset from the box's centre along one axis.
KERNEL_FUNCTION real weight_along(real offset, real half_size, real normal, real spacing) {
    if (normal == 0)
        return saturate((half_size - offset) / spacing + REAL(0.5)) -
               saturate((-half_size - offset) / spacing + REAL(0.5));
    const real share = offset / half_size;
    return REAL(35.0 / 32) / half_size * cube(greater(1 - share * share, REAL(0)));
}

// Each item leaves its sum in x. Shifting carries mass too, so a flow counts `shifts` if `shifted`.
KERNEL void sum_in_box(Work work, uint items, Grid grid, Slab slab, ContactConstants contact,
                       MeasuredBox box, GLOBAL const real* rest_densities,
                       GLOBAL const uint* starts, GLOBAL const uint* cells,
                       GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                       GLOBAL const Tag* tags, int shifted, GLOBAL const Vec4* shifts,
                       GLOBAL Vec4* sums) {
    const bool flows = dot3(box.normal, box.normal) > 0;
    FOR_EACH(item) {
        real sum = 0;
        for (uint i = item; i < starts[grid.cell_count]; i += items) {
            const Vec3 offset = nearest_offset(grid, contact, box.centre,
                                               spot_in_grid(grid, contact, positions[i], cells[i]));
            const real weight = weight_along(offset.x, box.half_size.x, box.normal.x, box.spacing) *
                                weight_along(offset.y, box.half_size.y, box.normal.y, box.spacing) *
                                weight_along(offset.z, box.half_size.z, box.normal.z, box.spacing);
            if (weight == 0 || !lies_in(slab, cells, i)) continue;
            const Vec4 motion = motions[i];
            const Vec3 velocity = shifted ? plus(xyz(motion), xyz(shifts[i])) : xyz(motion);
            sum += weight * tags[i].mass / rest_densities[fluid_index(tags[i])] *
                   (flows ? dot3(velocity, box.normal) : 1 / (1 + motion.w));
        }
        sums[item] = vec4(vec3(sum, 0, 0), 0);
    }
}

// The host's PointSums.
typedef struct {
    real mass;
    Vec3 place, velocity, place_cross_velocity;
    Triple place_by_rest, place_by_place;
} BodySums;

// Of a body's `count` points, which start at `first`. `rests` are their offsets at rest from its
// centre of mass, and places count from the cell `origin`.
KERNEL void sum_body_motion(Work work, uint items, Grid grid, Home origin, uint first, uint count,
                            GLOBAL const Vec4* rests, GLOBAL const Home* homes,
                            GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                            GLOBAL const Tag* tags, GLOBAL BodySums* sums) {
    FOR_EACH(item) {
        const Vec3 zero = vec3(0, 0, 0);
        BodySums sum = {0, zero, zero, zero, {zero, zero, zero}, {zero, zero, zero}};
        for (uint k = item; k < count; k += items) {
            const uint i = first + k;
            const real mass = tags[i].mass * positions[i].w;
            const Vec3 place =
                scale(units_from(grid, origin, homes[i], positions[i]), 1 / grid.units_per_metre);
            const Vec3 velocity = xyz(motions[i]);
            sum.mass += mass;
            sum.place = plus_scaled(sum.place, place, mass);
            sum.velocity = plus_scaled(sum.velocity, velocity, mass);
            sum.place_cross_velocity =
                plus_scaled(sum.place_cross_velocity, cross3(place, velocity), mass);
            sum.place_by_rest = combined(sum.place_by_rest, 1, outer(place, xyz(rests[k])), mass);
            sum.place_by_place = combined(sum.place_by_place, 1, outer(place, place), mass);
        }
        sums[item] = sum;
    }
}

// Mooring `line` of rigid body `body`.
KERNEL void measure_tension(Work work, ContactConstants contact, uint body, uint line,
                            GLOBAL const RigidShape* shapes, GLOBAL const Mooring* moorings,
                            GLOBAL const FramePose* poses, GLOBAL real* tension) {
    FOR_EACH(only) {
        *tension = pull_of(contact, poses[body], moorings[shapes[body].first_mooring + line]).w;
    }
}

// The curl of the linear field that fits the neighbours' velocities best. It is exact for any such
// field, at walls and at the free surface too.
KERNEL void find_vorticity(Work work, Grid grid, GLOBAL const uint* starts,
                           GLOBAL const uint* cells, GLOBAL const Position* positions,
                           GLOBAL const Vec4* motions, GLOBAL Vec4* vorticities) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Vec3 zero = vec3(0, 0, 0);
        Triple spread = {zero, zero, zero};
        Triple change = spread;
        FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
            const Vec3 offset =
                scale(offset_to(span.centre, positions[span.begin]), 1 / RADIUS_UNITS);
            const real room = 1 - dot3(offset, offset);
            if (room <= 0) continue;
            const Vec3 velocity = minus(xyz(motions[span.begin]), xyz(motions[i]));
            spread = combined(spread, 1, outer(offset, offset), cube(room));
            change = combined(change, 1, outer(velocity, offset), cube(room));
        }
        // A sheet, a thread or a scene in 2-D has no neighbours along some direction.
        const real least = REAL(1e-4) * (spread.a.x + spread.b.y + spread.c.z) + REAL(1e-6);
        spread.a.x += least;
        spread.b.y += least;
        spread.c.z += least;
        const Triple adjugate = cofactors(spread);
        const Triple gradient = product(change, adjugate);
        const Vec3 curl = vec3(gradient.b.z - gradient.c.y, gradient.c.x - gradient.a.z,
                               gradient.a.y - gradient.b.x);
        vorticities[i] =
            vec4(scale(curl, grid.units_per_metre / RADIUS_UNITS / dot3(spread.a, adjugate.a)), 0);
    }
}
