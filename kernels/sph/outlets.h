// Outlets that hold a pressure or a level. The fluid just behind such an outlet's face is a buffer:
// it has the outlet's pressure, and moves as the fluid in front of it does. Lengths are in metres,
// and docs/open-boundaries.md has the method.

typedef struct {
    Spot centre;          // of the face
    Vec3 normal;          // out of the fluid
    Vec3 across[2];       // the face's axes
    real half_size[2];    // of the outlet along those
    real site_size[2];    // from one site to the next
    real round;           // 1 if the face is a disc
    real buffer, end;     // the depths at which the buffer ends, and the outlet
    Vec3 pressure;        // at the centre: a polynomial in the time since the batch began
    Vec3 slope;           // of the pressure, Pa/m
    real least_pressure;  // Pa
    real spilling,
        filling;     // Fluid is removed under the first pressure, and let in over the second.
    real impedance;  // Pa s/m
    real mass;       // of a particle that it lets in
    uint object;
} HeldOutlet;

typedef struct {
    Vec3 arm;  // from the centre of the face
    uint outlet;
    uint layers;  // let in so far
    real wet;     // its area that has fluid, m²
    real speed;   // of that fluid, outwards
} OutletSite;

// What keeps the outlets from reflecting sound. All are speeds, over the outlets' whole wet area.
typedef struct {
    real inflow;   // a running mean of what the inlets give
    real mean;     // a running mean of the outflow less that
    real sound;    // the present outflow less both
    real started;  // 0 until the means have values
} OutletSound;

// A point's depth behind the face, or a negative one if it is beside the outlet or beyond it.
KERNEL_FUNCTION real depth_in(GLOBAL const HeldOutlet* outlet, Vec3 arm) {
    const real a = dot3(arm, outlet->across[0]) / outlet->half_size[0];
    const real b = dot3(arm, outlet->across[1]) / outlet->half_size[1];
    const real depth = dot3(arm, outlet->normal);
    const real aside = outlet->round != 0 ? a * a + b * b : greater(a * a, b * b);
    return aside < 1 && depth < outlet->end ? depth : -1;
}

// It is negative above a level.
KERNEL_FUNCTION real pressure_in(GLOBAL const HeldOutlet* outlet, Vec3 arm, real time) {
    return dot3(outlet->pressure, vec3(1, time, time * time)) + dot3(outlet->slope, arm);
}

// Where a particle is among the outlets.
typedef struct {
    uint outlet;  // NO_INDEX if it is in none
    Vec3 arm;
    real depth;
} Berth;

#define HELD_OUTLETS \
    Grid grid, ContactConstants contact, uint count, GLOBAL const HeldOutlet *outlets

KERNEL_FUNCTION Berth berth_of(HELD_OUTLETS, Position position, uint cell) {
    const Spot spot = spot_in_grid(grid, contact, position, cell);
    Berth berth = {0, {0, 0, 0}, 0};
    for (; berth.outlet < count; ++berth.outlet) {
        berth.arm = spot_to(contact, outlets[berth.outlet].centre, spot);
        berth.depth = depth_in(outlets + berth.outlet, berth.arm);
        if (berth.depth >= 0) return berth;
    }
    berth.outlet = NO_INDEX;
    return berth;
}

// It acts on the moved particles, before they are sorted.
KERNEL void empty_buffers(Work work, HELD_OUTLETS, GLOBAL const Clock* clock,
                          GLOBAL const Position* positions, GLOBAL uint* cells,
                          GLOBAL uint* drained) {
    FOR_EACH(i) {
        if (cells[i] == NO_CELL) continue;
        const Berth berth = berth_of(grid, contact, count, outlets, positions[i], cells[i]);
        if (berth.outlet == NO_INDEX) continue;
        GLOBAL const HeldOutlet* const outlet = outlets + berth.outlet;
        if (berth.depth < outlet->buffer &&
            pressure_in(outlet, berth.arm, clock->elapsed) >= outlet->spilling)
            continue;
        cells[i] = NO_CELL;
        fetch_increment(drained);
    }
}

// The fluid along the line that goes through a site.
typedef struct {
    real weight, flow;            // near the face
    real last_depth, last_speed;  // of the particle that is furthest out
    uint last;
    bool foreign;  // It is another rank's to measure.
} Column;

KERNEL_FUNCTION Column column_at(Grid grid, Slab slab, ContactConstants contact, real spacing,
                                 GLOBAL const HeldOutlet* outlet, Vec3 arm,
                                 GLOBAL const uint* starts, GLOBAL const Position* positions,
                                 GLOBAL const Vec4* motions) {
    Column column = {0, 0, -spacing, 0, NO_INDEX, false};
    const real middle = (outlet->buffer - REAL(1.5) * spacing) / 2;
    Place place = place_at(grid, contact, outlet->centre, plus_scaled(arm, outlet->normal, middle));
    const uint cell = enter_grid(grid, &place);
    column.foreign = slab.period != 0 && (cell == NO_CELL || !in_slab(slab, cell));
    if (cell == NO_CELL || column.foreign) return column;
    const Locus locus = locate(grid, place.position, cell);
    FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
        const Vec3 offset =
            scale(offset_to(span.centre, positions[span.begin]), contact.metres_per_unit);
        const real a = magnitude(dot3(offset, outlet->across[0])) / outlet->site_size[0];
        const real b = magnitude(dot3(offset, outlet->across[1])) / outlet->site_size[1];
        if (greater(a, b) >= 1) continue;
        const real depth = middle + dot3(offset, outlet->normal);
        const real speed = dot3(xyz(motions[span.begin]), outlet->normal);
        const real near = greater(1 - depth * depth / (REAL(2.25) * spacing * spacing), REAL(0));
        column.weight += (1 - a) * (1 - b) * near * near;
        column.flow += (1 - a) * (1 - b) * near * near * speed;
        if (greater(a, b) >= REAL(0.5) || depth <= column.last_depth || depth >= outlet->buffer)
            continue;
        column.last_depth = depth;
        column.last_speed = speed;
        column.last = span.begin;
    }
    return column;
}

// Each site measures the flow, and adds a particle one spacing behind the last if there is room. It
// reads the particles as they were before this step, and writes to a slot of its own among the
// moved ones. Each layer takes `id_stride` ids.
KERNEL void fill_buffers(Work work, Grid grid, Slab slab, ContactConstants contact, real spacing,
                         real bulk_modulus, uint first_slot, int64 first_id, uint id_stride,
                         GLOBAL Clock* clock, GLOBAL const HeldOutlet* outlets,
                         GLOBAL OutletSite* sites, GLOBAL const uint* starts,
                         GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                         GLOBAL uint* moved_cells, GLOBAL Position* moved_positions,
                         GLOBAL Vec4* moved_motions, GLOBAL Tag* moved_tags) {
    FOR_EACH(k) {
        GLOBAL OutletSite* const site = sites + k;
        GLOBAL const HeldOutlet* const outlet = outlets + site->outlet;
        const Column column =
            column_at(grid, slab, contact, spacing, outlet, site->arm, starts, positions, motions);
        site->wet = saturate(column.weight) * outlet->site_size[0] * outlet->site_size[1];
        site->speed = column.flow / greater(column.weight, REAL(1e-30));
        if (column.foreign) continue;

        const bool empty = column.last == NO_INDEX;
        const real speed = empty ? site->speed : column.last_speed;
        const real depth = empty ? outlet->buffer - spacing / 2
                                 : column.last_depth + spacing + speed * clock->time_step;
        const Vec3 arm = plus_scaled(site->arm, outlet->normal, depth);
        const real pressure = pressure_in(outlet, arm, clock->elapsed);
        if (clock->time_step == 0 || clock->halted || speed > 0 || depth >= outlet->buffer ||
            pressure <= outlet->filling || (empty && column.weight > REAL(0.5)))
            continue;
        const uint slot = first_slot + k;
        if (moved_cells[slot] != NO_CELL) {
            raise_fault(clock, moved_tags[slot].id,
                        FAULT_DEFORMED);  // The domain is more than full.
            continue;
        }
        Place place = place_at(grid, contact, outlet->centre, arm);
        const Tag tag = fluid_tag(outlet->mass, first_id + (int64)site->layers++ * id_stride + k,
                                  outlet->object);
        moved_cells[slot] = enter_grid(grid, &place);
        moved_positions[slot] = place.position;
        moved_motions[slot] =
            vec4(scale(outlet->normal, speed), compression_at(pressure / bulk_modulus));
        moved_tags[slot] = tag;
    }
}

// What changes in the outflow within `memory` seconds is sound. The inlets' flow, in m³/s, is a
// polynomial as the pressure is.
KERNEL void hear_sound(Work work, uint site_count, real memory, GLOBAL const Clock* clock,
                       GLOBAL const Vec3* inflow, GLOBAL const OutletSite* sites,
                       GLOBAL OutletSound* state) {
    FOR_EACH(only) {
        real area = 0;
        real flow = 0;
        for (uint k = 0; k < site_count; ++k) {
            area += sites[k].wet;
            flow += sites[k].wet * sites[k].speed;
        }
        const real per_area = area > 0 ? 1 / area : 0;
        const real time = clock->elapsed;
        OutletSound now = *state;
        const real share = now.started != 0 ? clock->time_step / (memory + clock->time_step) : 1;
        now.inflow += share * (dot3(*inflow, vec3(1, time, time * time)) * per_area - now.inflow);
        now.mean += share * (flow * per_area - now.inflow - now.mean);
        now.sound = flow * per_area - now.inflow - now.mean;
        now.started = 1;
        if (!clock->halted) *state = now;
    }
}

KERNEL_FUNCTION real held_pressure(GLOBAL const HeldOutlet* outlet, Vec3 arm, real time,
                                   real sound) {
    return greater(pressure_in(outlet, arm, time) + outlet->impedance * sound,
                   outlet->least_pressure);
}

// These two come between the density pass and the pressure pass, and replace what that has found.
// The pressure goes on in a straight line from the fluid through the held value at the face, or
// else the outlet would seem to lie more than a spacing further out. It waits in `compressions`.
KERNEL void find_held_pressures(Work work, HELD_OUTLETS, real spacing, GLOBAL const Clock* clock,
                                GLOBAL const OutletSound* sound, GLOBAL const uint* starts,
                                GLOBAL const uint* cells, GLOBAL const Position* positions,
                                GLOBAL const FluidState* states, GLOBAL real* compressions) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Berth berth = berth_of(grid, contact, count, outlets, positions[i], cells[i]);
        if (berth.outlet == NO_INDEX) continue;
        GLOBAL const HeldOutlet* const outlet = outlets + berth.outlet;
        const Locus locus = locate(grid, positions[i], cells[i]);
        real moment = 0;
        real spread = 0;
        FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
            const Vec3 offset = offset_to(span.centre, positions[span.begin]);
            const Vec3 arm = plus_scaled(berth.arm, offset, contact.metres_per_unit);
            const real depth = dot3(arm, outlet->normal);
            if (depth >= 0) continue;
            const real weight = falloff_at(offset);
            moment += weight * depth *
                      (states[span.begin].pressure -
                       held_pressure(outlet, arm, clock->elapsed, sound->sound));
            spread += weight * depth * depth;
        }
        const real slope = moment / (spread + REAL(0.1) * spacing * spacing);
        compressions[i] = greater(
            held_pressure(outlet, berth.arm, clock->elapsed, sound->sound) + slope * berth.depth,
            outlet->least_pressure);
    }
}

KERNEL void hold_pressures(Work work, HELD_OUTLETS, real bulk_modulus, int corrected,
                           GLOBAL const Fluid* fluids, GLOBAL const uint* starts,
                           GLOBAL const uint* cells, GLOBAL const Tag* tags,
                           GLOBAL Position* positions, GLOBAL FluidState* states,
                           GLOBAL real* compressions, GLOBAL Symmetric* corrections) {
    const Symmetric none = {{0, 0, 0}, {0, 0, 0}};
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] ||
            berth_of(grid, contact, count, outlets, positions[i], cells[i]).outlet == NO_INDEX)
            continue;
        const real pressure = compressions[i];
        const Fluid fluid = fluids[fluid_index(tags[i])];
        const real compression = compression_at(pressure / bulk_modulus);
        const real volume = volume_of(fluid, tags[i], compression);
        const FluidState state = {pressure, fluid.density * (1 + compression), 0, 0};
        states[i] = state;
        compressions[i] = compression;
        positions[i].w = pressure * volume * volume;
        if (corrected) corrections[i] = none;
    }
}

// A particle in a buffer takes, within `step`, the outward speed of those ahead of it, and chiefly
// of those in line with it. One that has none ahead moves by its own forces, as into a dry channel.
KERNEL void lead_buffers(Work work, HELD_OUTLETS, real spacing, real step, Vec3 gravity,
                         GLOBAL const uint* starts, GLOBAL const uint* cells,
                         GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                         GLOBAL const Tag* tags, GLOBAL Vec4* forces) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Berth berth = berth_of(grid, contact, count, outlets, positions[i], cells[i]);
        if (berth.outlet == NO_INDEX) continue;
        const Vec3 normal = outlets[berth.outlet].normal;
        const Locus locus = locate(grid, positions[i], cells[i]);
        real weights = 0;
        real flow = 0;
        FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
            const Vec3 units = offset_to(span.centre, positions[span.begin]);
            const Vec3 offset = scale(units, contact.metres_per_unit / spacing);
            const real ahead = -dot3(offset, normal);
            const real in_line = greater(1 - dot3(offset, offset) + ahead * ahead, REAL(0));
            const real weight =
                saturate(2 * ahead - REAL(0.5)) * (in_line + REAL(1e-3)) * falloff_at(units);
            weights += weight;
            flow += weight * dot3(xyz(motions[span.begin]), normal);
        }
        if (weights == 0) continue;
        const Vec3 change = minus(scale(normal, flow / weights), xyz(motions[i]));
        forces[i] = vec4(scale(minus(scale(change, 1 / step), gravity), tags[i].mass), 0);
    }
}

// A buffer's far side would pass for a gap to fill.
KERNEL void unshift_buffers(Work work, HELD_OUTLETS, GLOBAL const uint* starts,
                            GLOBAL const uint* cells, GLOBAL const Position* positions,
                            GLOBAL Vec4* shifts, GLOBAL Vec4* accelerations) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] ||
            berth_of(grid, contact, count, outlets, positions[i], cells[i]).outlet == NO_INDEX)
            continue;
        shifts[i] = zero4();
        accelerations[i] = zero4();
    }
}
