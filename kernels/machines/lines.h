// Lines that are too thin for particles to meet: networks with a diameter. Each point takes the
// load of half of each of its springs, by Morison's equation. docs/machine-methods.md has it.

typedef struct {
    uint point;
    uint first, end;  // of its halves
} LinePoint;

// Half of a spring, for each kg/m³ of the fluid.
typedef struct {
    real volume;        // m³
    real added_volume;  // m³
    real drag_across;   // m²
    real drag_along;    // m²
    uint other;         // its far end
} HalfSpring;

// The fluid at a point. Its density is 0 in the air, and less than the fluid's near the surface.
typedef struct {
    Vec4 velocity;  // w: the density
    Vec4 acceleration;
} LineFlow;

typedef struct {
    Vec3 gravity;
    Vec3 unbalanced;    // the part of it along periodic axes
    real support;       // fixed-point units
    real kernel_scale;  // 1/m³
    real mean_volume;   // of a particle, m³
} LineConstants;

KERNEL_FUNCTION real line_weight(LineConstants line, Vec3 offset) {
    const real share = lesser(square_root(dot3(offset, offset)) / line.support, REAL(1));
    const real falloff = (1 - share) * (1 - share);
    return line.kernel_scale * falloff * falloff * (1 + 4 * share);
}

KERNEL_FUNCTION real filled_by_solids(Grid grid, LineConstants line, Locus locus,
                                      GLOBAL const uint* starts, GLOBAL const Position* positions) {
    real sum = 0;
    FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
        const Position sample = positions[span.begin];
        sum += sample.w * line_weight(line, offset_to(span.centre, sample));
    }
    return sum * line.mean_volume;
}

// It also notes each point's cell. The layer of the moving boundary is read only if `moves`.
KERNEL void sample_line_flows(
    Work work, Grid grid, LineConstants line, GLOBAL const LinePoint* points,
    GLOBAL const Home* homes, GLOBAL const Position* solid_positions, GLOBAL const real* densities,
    GLOBAL const uint* starts, GLOBAL const Position* positions, GLOBAL const Vec4* motions,
    GLOBAL const Tag* tags, GLOBAL const Vec4* forces, GLOBAL const uint* wall_starts,
    GLOBAL const Position* wall_positions, int moves, GLOBAL const uint* moving_starts,
    GLOBAL const Position* moving_positions, GLOBAL LineFlow* flows, GLOBAL uint* cells) {
    FOR_EACH(k) {
        Place place = {homes[points[k].point], solid_positions[points[k].point]};
        const uint cell = enter_grid(grid, &place);
        LineFlow flow = {{0, 0, 0, 0}, {0, 0, 0, 0}};
        flows[k] = flow;
        cells[k] = cell;
        if (cell == NO_CELL) continue;
        const Locus locus = locate(grid, place.position, cell);
        Vec3 velocity = vec3(0, 0, 0);
        Vec3 acceleration = velocity;
        real filled = 0;
        real mass = 0;
        FOR_EACH_NEIGHBOUR(span, grid, THIS_SPAN(grid, starts, locus)) {
            const uint j = span.begin;
            const real weight = line_weight(line, offset_to(span.centre, positions[j]));
            if (weight == 0) continue;
            const Tag tag = tags[j];
            const real share = weight * tag.mass / densities[fluid_index(tag)];
            velocity = plus_scaled(velocity, xyz(motions[j]), share);
            acceleration =
                plus_scaled(acceleration, acceleration_of(forces[j], tag, line.gravity), share);
            filled += share;
            mass += weight * tag.mass;
        }
        if (filled < REAL(1e-6)) continue;
        real room = 1 - filled_by_solids(grid, line, locus, wall_starts, wall_positions);
        if (moves) room -= filled_by_solids(grid, line, locus, moving_starts, moving_positions);
        // The margins keep the kernel's own error out of the buoyancy under water.
        const real wet = saturate((filled / greater(room, REAL(0.1)) - REAL(0.1)) / REAL(0.8));
        flow.velocity = vec4(scale(velocity, 1 / filled), wet * mass / filled);
        flow.acceleration = vec4(scale(acceleration, 1 / filled), 0);
        flows[k] = flow;
    }
}

// `across` times the identity, with `along` in its place for one direction.
KERNEL_FUNCTION Triple about_direction(Vec3 direction, real across_it, real along_it) {
    const Triple identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    return combined(identity, across_it, outer(direction, direction), along_it - across_it);
}

// It comes after every other force, since the added mass resists them all. The drag is that of the
// step's end, which keeps it stable for a line of any weight.
KERNEL void add_line_loads(Work work, Grid grid, ContactConstants contact, LineConstants line,
                           GLOBAL const Clock* clock, GLOBAL const Vec3* hydrostatic,
                           GLOBAL const LinePoint* points, GLOBAL const HalfSpring* halves,
                           GLOBAL const LineFlow* flows, GLOBAL const Home* homes,
                           GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                           GLOBAL const Tag* tags, GLOBAL Vec4* forces) {
    const Vec3 gravity_now = plus_scaled(line.unbalanced, *hydrostatic, grid.units_per_metre);
    FOR_EACH(k) {
        const LinePoint own = points[k];
        const uint i = own.point;
        const LineFlow flow = flows[k];
        const real density = flow.velocity.w;
        if (density == 0) continue;
        const Spot here = spot_of(grid, contact, homes[i], positions[i]);
        const Vec3 passing = minus(xyz(flow.velocity), xyz(motions[i]));
        Triple added = about_direction(vec3(0, 0, 0), 0, 0);
        Triple drag = added;
        real volume = 0;
        for (uint h = own.first; h < own.end; ++h) {
            const HalfSpring part = halves[h];
            const Vec3 along = unit(spot_to(
                contact, here, spot_of(grid, contact, homes[part.other], positions[part.other])));
            const Vec3 crossing = across(passing, along);
            volume += part.volume;
            added = combined(added, 1, about_direction(along, part.added_volume, 0), density);
            drag = combined(
                drag, 1,
                about_direction(along, part.drag_across * square_root(dot3(crossing, crossing)),
                                part.drag_along * magnitude(dot3(passing, along))),
                density);
        }
        const Vec3 lift = scale(minus(xyz(flow.acceleration), gravity_now), density * volume);
        Vec3 force = plus(plus(xyz(forces[i]), lift),
                          plus(times(added, xyz(flow.acceleration)), times(drag, passing)));
        if (motions[i].w != 0) {
            // The force that gives its own mass the acceleration that it has with the rest.
            const real mass = tags[i].mass;
            const Triple inertia = combined(combined(added, 1, drag, clock->time_step / 2),
                                            1 / mass, about_direction(vec3(0, 0, 0), 1, 1), 1);
            const Triple cofactor = cofactors(inertia);
            const Vec3 net = along_axes(cofactor, plus_scaled(force, line.gravity, mass));
            force = plus_scaled(scale(net, 1 / dot3(inertia.a, cofactor.a)), line.gravity, -mass);
        }
        forces[i] = vec4(force, 0);
    }
}
