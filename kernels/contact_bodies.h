// Contact between soft bodies, and of one with itself. Each surface point is pushed out of the
// nearest face that it has passed, and the face's corners share the reaction.

// How far beyond a face's edges a point still touches it, as a share of the face.
#define FACE_OVERHANG REAL(0.1)
// Two solids touch only where the cosine between their normals is below minus this.
#define FACING REAL(0.2)

// A point that can touch things: a share of the way from one of the body's points to another.
typedef struct {
    Vec4 rest;  // from its body's first point; w: that share
    uint from, to;
    real mass;  // as its contact spring is sized
    uint object;
    uint first_face, end_face;  // in the list of the faces around each point
} SurfacePoint;

// What a search reads of the faces.
typedef struct {
    GLOBAL const Surface* surfaces;
    GLOBAL const ContactFace* faces;
    GLOBAL const FacePose* poses;
    GLOBAL const Vec4* motions;
} FaceData;

// A surface point in search of a face.
typedef struct {
    SurfacePoint self;
    Surface surface;
    Spot spot;
    Vec3 normal, velocity;
    real lookahead, acceleration;
    real rate;  // 1/s; of the faces that it is about to meet
    // The best so far.
    uint face;
    real distance;
    Vec4 exit;  // the face's normal towards the point; w: the overlap
    Vec3 shares;
    real gap;
} Seeker;

KERNEL_FUNCTION Vec3 velocity_over(const Seeker* seeker, FaceData data, uint f, Vec3 shares) {
    const Corners corners = data.faces[f].corners;
    const Triple velocities = {xyz(data.motions[corners.a]), xyz(data.motions[corners.b]),
                               xyz(data.motions[corners.c])};
    return minus(seeker->velocity, times(velocities, shares));
}

// Layers of cloth have no sides to tell apart, so they must be held before they meet.
KERNEL_FUNCTION ContactSpring spring_against(const Seeker* seeker, ContactConstants contact,
                                             FaceData data, uint f, real gap) {
    const ContactFace face = data.faces[f];
    const bool layers = seeker->surface.sheet && data.surfaces[face.object].sheet;
    return spring_for(contact, 1 / (1 / seeker->self.mass + 1 / face.mass),
                      layers ? gap : gap + face.depth);
}

KERNEL_FUNCTION void consider_face(Seeker* seeker, Grid grid, ContactConstants contact,
                                   GLOBAL const ListedFace* listed, FaceData data) {
    const uint object = listed->object;
    const Vec3 at_rest = minus(listed->rest, xyz(seeker->self.rest));
    if (object == seeker->self.object &&
        (!seeker->surface.touches_itself ||
         dot3(at_rest, at_rest) < contact.kinship * contact.kinship))
        return;

    const bool sheet = listed->normal.w != 0;
    Vec3 normal = xyz(listed->normal);
    const real cosine = dot3(normal, seeker->normal);
    if (!seeker->surface.sheet && (sheet ? -magnitude(cosine) : cosine) >= -FACING) return;

    const Home cell = listed->centre.cell;
    const Home own = seeker->spot.cell;
    const Vec3 inside = minus(xyz(seeker->spot.inside), xyz(listed->centre.inside));
    const Vec3 offset =
        !(grid.x.periodic | grid.y.periodic | grid.z.periodic)
            ? spot_to(contact, listed->centre, seeker->spot)
            : vec3(nearest_along(grid.x, contact.widths.x, own.x - cell.x, inside.x),
                   nearest_along(grid.y, contact.widths.y, own.y - cell.y, inside.y),
                   nearest_along(grid.z, contact.widths.z, own.z - cell.z, inside.z));
    if (dot3(offset, offset) >= contact.reach * contact.reach) return;

    const uint f = cell.label;

    // Cloth turns its face to a solid's normal, and to other cloth wherever that is.
    const bool layers = sheet && seeker->surface.sheet;
    if (sheet && (layers ? dot3(normal, offset) : -cosine) < 0) normal = scale(normal, -1);
    const real margins = seeker->surface.margin + data.surfaces[object].margin;
    const real gap = layers ? greater(margins, contact.sheet_gap) : margins;
    const real height = dot3(normal, offset);
    const real distance = magnitude(height);
    const bool apart = height >= gap;
    if (apart ? height >= gap + seeker->lookahead
              : height <= -contact.deepest || distance > seeker->distance ||
                    (distance == seeker->distance && f > seeker->face))
        return;

    const real b =
        (contact.flat ? REAL(0.5) : REAL(1.0 / 3)) + dot3(xyz(data.poses[f].towards_b), offset);
    const real c = contact.flat ? 0 : REAL(1.0 / 3) + dot3(xyz(data.poses[f].towards_c), offset);
    if (lesser(lesser(b, c), 1 - b - c) < -FACE_OVERHANG) return;
    const Vec3 shares = vec3(1 - b - c, b, c);
    if (apart) {
        const real closing = -dot3(velocity_over(seeker, data, f, shares), normal);
        seeker->rate =
            greater(seeker->rate, approach_rate(spring_against(seeker, contact, data, f, gap),
                                                gap - height, closing, seeker->acceleration));
        return;
    }
    seeker->face = f;
    seeker->gap = gap;
    seeker->distance = distance;
    seeker->exit = vec4(normal, gap - height);
    seeker->shares = shares;
}

// The cells along an axis that a search covers. They wrap around the grid's ends.
typedef struct {
    int first, count;
} CellRange;

KERNEL_FUNCTION CellRange cells_around(Axis axis, real width, int cell, real inside, real reach) {
    const int first = cell_along(cell, inside - reach, width);
    const int count = cell_along(cell, inside + reach, width) - first + 1;
    const CellRange range = {folded(axis, first), count < axis.cells ? count : axis.cells};
    return range;
}

// Up to 32 faces, eight at a time, which may read a little past the last key.
KERNEL_FUNCTION Survivors sieve_faces(FaceKey own, GLOBAL const FaceKey* keys, uint begin,
                                      uint end) {
    uint mask = 0;
    for (uint at = begin; at < end; at += 8) {
        GLOBAL const FaceKey* const eight = keys + at;
        uint passed = 0;
        IN_LANES for (int k = 0; k < 8; ++k) {
            const uint apart = eight[k].place - own.place;
            const uint passes = (uint)(dot_bytes(apart, apart) < KEY_REACH * KEY_REACH) &
                                (uint)(dot_bytes(eight[k].normal, own.normal) <= 0);
            passed |= passes << (7 - k);
        }
        mask = 256 * mask + passed;
    }
    const Survivors survivors = {end - 1, mask >> ((begin - end) & 7U)};
    return survivors;
}

KERNEL_FUNCTION void seek_face(Seeker* seeker, Grid grid, ContactConstants contact,
                               GLOBAL const uint* starts, GLOBAL const FaceKey* keys,
                               GLOBAL const ListedFace* listed, FaceData data) {
    const Spot spot = seeker->spot;
    const FaceKey own = face_key_of(contact, spot, seeker->normal, seeker->surface.sheet);
    const Vec3 widths = contact.widths;
    const CellRange x = cells_around(grid.x, widths.x, spot.cell.x, spot.inside.x, contact.reach);
    const CellRange y = cells_around(grid.y, widths.y, spot.cell.y, spot.inside.y, contact.reach);
    const CellRange z = cells_around(grid.z, widths.z, spot.cell.z, spot.inside.z, contact.reach);
    const int spill = x.first + x.count - grid.x.cells;
    for (int k = 0; k < z.count; ++k) {
        for (int j = 0; j < y.count; ++j) {
            GLOBAL const uint* const row =
                starts + cell_at(grid, 0, folded(grid.y, y.first + j), folded(grid.z, z.first + k));
            for (int wrapped = 0; wrapped <= (spill > 0 ? 1 : 0); ++wrapped) {
                const uint end = row[wrapped ? spill : grid.x.cells + (spill < 0 ? spill : 0)];
                for (uint at = row[wrapped ? 0 : x.first]; at < end; at += 32) {
                    Survivors survivors = sieve_faces(own, keys, at, end - at < 32 ? end : at + 32);
                    while (survivors.mask != 0)
                        consider_face(seeker, grid, contact, listed + take_survivor(&survivors),
                                      data);
                }
            }
        }
    }
}

// `around` lists the faces around each point. A slip's w is the overlap that was felt. Each point
// has five loads, from `first_load` on.
KERNEL void touch_bodies(Work work, Grid grid, ContactConstants contact, uint first_load,
                         GLOBAL Clock* clock, GLOBAL const Surface* surfaces,
                         GLOBAL const SurfacePoint* points, GLOBAL const uint* around,
                         GLOBAL const ContactFace* faces, GLOBAL const FacePose* poses,
                         GLOBAL const uint* starts, GLOBAL const FaceKey* keys,
                         GLOBAL const ListedFace* listed, GLOBAL const Home* homes,
                         GLOBAL const Position* positions, GLOBAL const Vec4* motions,
                         GLOBAL const Tag* tags, GLOBAL Vec4* slips, GLOBAL Load* loads,
                         GLOBAL uint* heads) {
    const real time_step = clock->time_step;
    const real lookahead = lookahead_of(contact, clock);
    const real acceleration = clock->last_acceleration;
    const FaceData data = {surfaces, faces, poses, motions};
    real rate = 0;
    FOR_EACH(s) {
        const SurfacePoint self = points[s];
        const real along = self.rest.w;
        const Position from = positions[self.from];
        if (from.w * positions[self.to].w == 0) continue;
        Vec3 outward = vec3(0, 0, 0);
        for (uint k = self.first_face; k < self.end_face; ++k)
            outward = plus(outward, xyz(poses[around[k]].normal));
        Spot spot = spot_of(grid, contact, homes[self.from], from);
        spot.inside = vec4(plus_scaled(xyz(spot.inside), offset_to(from, positions[self.to]),
                                       along * contact.metres_per_tick),
                           0);
        Seeker seeker = {self,
                         surfaces[self.object],
                         spot,
                         unit(outward),
                         between(xyz(motions[self.from]), xyz(motions[self.to]), along),
                         lookahead,
                         acceleration,
                         rate,
                         NO_INDEX,
                         REAL(1e30),
                         {0, 0, 0, 0},
                         {0, 0, 0},
                         0};
        seek_face(&seeker, grid, contact, starts, keys, listed, data);
        rate = seeker.rate;
        if (seeker.face == NO_INDEX) {
            if (time_step > 0) slips[s] = zero4();
            continue;
        }

        const ContactFace face = faces[seeker.face];
        const Vec3 velocity = velocity_over(&seeker, data, seeker.face, seeker.shares);
        const Vec3 normal = xyz(seeker.exit);
        const ContactSpring spring =
            spring_against(&seeker, contact, data, seeker.face, seeker.gap);
        // A point can come in from the side, already deep. Were it to feel all of that, it would be
        // shot out. So it feels what it has closed by, and is eased out of the rest.
        const real receding = dot3(velocity, normal);
        const real tolerated = REAL(0.2) * spring.depth;
        const real closed = greater(slips[s].w - time_step * receding, REAL(0));
        const real overlap =
            lesser(seeker.exit.w, time_step > 0 ? closed + (closed < tolerated ? contact.easing : 0)
                                                : greater(closed, tolerated));
        rate = greater(rate, approach_rate(spring, overlap, -receding, acceleration));
        if (contact.hardens && overlap > REAL(0.95) * spring.depth && face.object != self.object)
            raise_unheld(clock, contact.first_id + self.from);

        const CornerTouch no_corner = {0, 0, 0};
        Vec3 slip = xyz(slips[s]);
        const TouchForce force = touch_force(
            contact, spring,
            material_between(contact, seeker.surface.material, surfaces[face.object].material),
            false, overlap, no_corner, normal, velocity, time_step, &slip);
        if (time_step > 0) slips[s] = vec4(slip, overlap);
        const uint takers[5] = {self.from, self.to, face.corners.a, face.corners.b, face.corners.c};
        const real shares[5] = {1 - along, along, -seeker.shares.x, -seeker.shares.y,
                                -seeker.shares.z};
        for (int k = 0; k < 5; ++k) {
            if (shares[k] != 0)
                post_load(loads, heads, first_load + 5 * s + k, takers[k],
                          share_of_touch(force, shares[k], 2 / tags[takers[k]].mass));
        }
    }
    report_contact_rate(clock, rate);
}
