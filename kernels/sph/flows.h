// Where fluid is let in, let out and calmed. Lengths are in metres.

#define ZONE_FLAT 0U
#define ZONE_ROUND 1U

typedef struct {
    Spot anchor;     // on the plane, or the centre; its label is the kind, and its w the radius
    Vec4 direction;  // outwards, or along a cylinder's axis; zero for a ball
} ZoneFace;

KERNEL_FUNCTION real distance_beyond(ContactConstants contact, ZoneFace face, Spot spot) {
    const Vec3 offset = spot_to(contact, face.anchor, spot);
    if (face.anchor.cell.label == ZONE_FLAT) return dot3(offset, xyz(face.direction));
    const Vec3 radial = across(offset, xyz(face.direction));
    return square_root(dot3(radial, radial)) - face.anchor.inside.w;
}

// A beach or an outlet: what is behind all of some faces.
typedef struct {
    Spot shore;  // where a beach begins; w: its damping at the far end, 1/s
    Vec4 along;  // the way up a beach, over its length
    uint first_face, end_face;
} Zone;

KERNEL_FUNCTION Spot spot_in_grid(Grid grid, ContactConstants contact, Position position,
                                  uint cell) {
    const Locus locus = locate(grid, position, cell);
    const Spot spot = {home_of_cell(grid, locus),
                       vec4(scale(locus.inside, contact.metres_per_unit), 0)};
    return spot;
}

KERNEL_FUNCTION bool in_zone(ContactConstants contact, Zone zone, GLOBAL const ZoneFace* faces,
                             Spot spot) {
    for (uint k = zone.first_face; k < zone.end_face; ++k) {
        if (distance_beyond(contact, faces[k], spot) >= 0) return false;
    }
    return true;
}

// Damping that grows with the square of the way up a beach, so that waves meet no edge to reflect
// from.
KERNEL void calm_on_beaches(Work work, Grid grid, ContactConstants contact, uint count,
                            GLOBAL const Zone* beaches, GLOBAL const ZoneFace* faces,
                            GLOBAL const Clock* clock, GLOBAL const uint* starts,
                            GLOBAL const uint* cells, GLOBAL const Position* positions,
                            GLOBAL const Vec4* motions, GLOBAL const Tag* tags,
                            GLOBAL Vec4* forces) {
    const real time_step = clock->time_step;
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Spot spot = spot_in_grid(grid, contact, positions[i], cells[i]);
        real rate = 0;
        for (uint k = 0; k < count; ++k) {
            const real up = dot3(spot_to(contact, beaches[k].shore, spot), xyz(beaches[k].along));
            if (up > 0 && in_zone(contact, beaches[k], faces, spot))
                rate += beaches[k].shore.inside.w * up * up;
        }
        // Implicit, so that no damping is too strong for the step.
        if (rate > 0)
            forces[i] = plus4(
                forces[i],
                vec4(scale(xyz(motions[i]), -tags[i].mass * rate / (1 + rate * time_step)), 0));
    }
}

// These two act on the moved particles, before they are sorted.

KERNEL void let_out(Work work, Grid grid, ContactConstants contact, uint count,
                    GLOBAL const Zone* outlets, GLOBAL const ZoneFace* faces,
                    GLOBAL const Position* positions, GLOBAL uint* cells, GLOBAL uint* drained) {
    FOR_EACH(i) {
        if (cells[i] == NO_CELL) continue;
        const Spot spot = spot_in_grid(grid, contact, positions[i], cells[i]);
        bool inside = false;
        for (uint k = 0; k < count; ++k) inside |= in_zone(contact, outlets[k], faces, spot);
        if (!inside) continue;
        cells[i] = NO_CELL;
        fetch_increment(drained);
    }
}

// An inlet's stack of samples is a track that steps back by one layer whenever it lets one in.
typedef struct {
    Spot first_site;     // its label: the layers let in before this batch; w: the share of the next
                         // that has come out
    Vec4 layer;          // from one to the next; w: the layers in a second
    Vec4 velocity;       // w: the seconds from the start of the batch until it closes
    Vec4 change, curve;  // the terms of the velocity in the time and its square; w: in layers
    Vec3 inflow;         // the velocity in this step
    real mass;
    uint object;
    uint track;
    uint layers;  // let in so far
    uint fresh;   // 1 in a step that lets one in
} InletState;

typedef struct {
    Vec3 arm;  // from the inlet's first site
    uint inlet;
    uint sample;  // the id of the one that comes out there
} InletSite;

KERNEL void slide_inlets(Work work, GLOBAL const Clock* clock, GLOBAL InletState* inlets,
                         GLOBAL FramePose* poses) {
    FOR_EACH(k) {
        InletState inlet = inlets[k];
        const real time = lesser(clock->elapsed, inlet.velocity.w);
        const real middle = clock->elapsed - clock->time_step / 2;
        inlet.inflow = plus_scaled(
            xyz(inlet.velocity), plus_scaled(xyz(inlet.change), xyz(inlet.curve), middle), middle);
        const real mean_rate =
            inlet.layer.w + time * (inlet.change.w / 2 + time * inlet.curve.w / 3);
        const real out = inlet.first_site.inside.w + mean_rate * time -
                         (real)(inlet.layers - inlet.first_site.cell.label);
        inlet.fresh = out >= 1 && !clock->halted;
        inlet.layers += inlet.fresh;
        inlets[k] = inlet;
        const bool open = middle < inlet.velocity.w;
        const FramePose pose = {
            {inlet.first_site.cell, vec4(plus_scaled(xyz(inlet.first_site.inside), xyz(inlet.layer),
                                                     out - (real)inlet.fresh),
                                         0)},
            axes_of(vec4(vec3(0, 0, 0), 1)),
            scale(inlet.inflow, open ? 1 : 0),
            {0, 0, 0},
            {0, 0, 0},
            {0, 0, 0}};
        poses[inlet.track] = pose;
    }
}

// Newton's method on Tait's equation, from above. The pressure is over the bulk modulus.
KERNEL_FUNCTION real compression_at(real pressure) {
    pressure = greater(pressure, REAL(-0.05));
    real compression = lesser(pressure, REAL(0.1));
    for (int round = 0; round < 3; ++round)
        compression -= (tait_pressure(1, compression) - pressure) /
                       cube((1 + compression) * (1 + compression));
    return compression;
}

// Each site has a slot of its own among the last. A new particle takes over its sample's pressure.
KERNEL void let_in(Work work, Grid grid, Slab slab, ContactConstants contact, real bulk_modulus,
                   uint first_slot, int64 first_id, uint id_stride, GLOBAL Clock* clock,
                   GLOBAL const InletState* inlets, GLOBAL const InletSite* sites,
                   GLOBAL const FramePose* poses, GLOBAL const real* pressures, GLOBAL uint* cells,
                   GLOBAL Position* positions, GLOBAL Vec4* motions, GLOBAL Tag* tags) {
    FOR_EACH(k) {
        const InletSite site = sites[k];
        const InletState inlet = inlets[site.inlet];
        if (!inlet.fresh) continue;
        const uint slot = first_slot + k;
        if (cells[slot] != NO_CELL) {
            raise_fault(clock, tags[slot].id, FAULT_DEFORMED);  // The domain is more than full.
            continue;
        }
        Place place = place_at(grid, contact, poses[inlet.track].origin, site.arm);
        const Tag tag = fluid_tag(inlet.mass, first_id + (int64)(inlet.layers - 1) * id_stride + k,
                                  inlet.object);
        const uint cell = enter_grid(grid, &place);
        cells[slot] = in_slab(slab, cell) ? cell : NO_CELL;
        positions[slot] = place.position;
        motions[slot] = vec4(inlet.inflow, compression_at(pressures[site.sample] / bulk_modulus));
        tags[slot] = tag;
    }
}
