// Contact between bodies, and of a body with itself. Each surface point is pushed out of the
// nearest face that it has passed. The face's corners share the reaction: through the sink, or by
// gathering from a list that the face keeps.

// How far beyond a face's edges a point still touches it, as a share of the face.
#define FACE_OVERHANG REAL(0.1)
// Two solids touch only where the cosine between their normals is below minus this.
#define FACING REAL(0.2)

// What a face's corners gather.
typedef struct {
    Vec4 force;   // on the point
    Vec3 shares;  // of the corners
    uint next;    // another point that touches the same face
} Touch;

// A surface point in search of a face.
typedef struct {
    SurfacePoint self;
    Surface surface;
    Spot spot;
    Vec3 normal;
    // The best so far.
    uint face;
    real distance;
    Vec4 exit;  // the face's normal towards the point; w: the overlap
    Vec3 shares;
} Seeker;

KERNEL_FUNCTION real nearest_along(Axis axis, real width, int cells, real inside) {
    if (!axis.periodic) return (real)cells * width + inside;
    const real period = (real)axis.cells * width;
    const real offset = (real)(cells % axis.cells) * width + inside;
    return offset - period * round_nearest(offset / period);
}

KERNEL_FUNCTION void consider_face(Seeker* seeker, Grid grid, ContactConstants contact,
                                   GLOBAL const ListedFace* listed, GLOBAL const Surface* surfaces,
                                   GLOBAL const FacePose* poses) {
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
    const real margins = seeker->surface.margin + surfaces[object].margin;
    const real gap = layers ? greater(margins, contact.sheet_gap) : margins;
    const real height = dot3(normal, offset);
    const real distance = magnitude(height);
    if (height >= gap || height <= -contact.deepest || distance > seeker->distance ||
        (distance == seeker->distance && f > seeker->face))
        return;

    const real b =
        (contact.flat ? REAL(0.5) : REAL(1.0 / 3)) + dot3(xyz(poses[f].towards_b), offset);
    const real c = contact.flat ? 0 : REAL(1.0 / 3) + dot3(xyz(poses[f].towards_c), offset);
    if (lesser(lesser(b, c), 1 - b - c) < -FACE_OVERHANG) return;
    seeker->face = f;
    seeker->distance = distance;
    seeker->exit = vec4(normal, gap - height);
    seeker->shares = vec3(1 - b - c, b, c);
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
                               GLOBAL const ListedFace* listed, GLOBAL const Surface* surfaces,
                               GLOBAL const FacePose* poses) {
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
                                      surfaces, poses);
                }
            }
        }
    }
}

// `around` lists the faces around each point, as 4 × the face + the corner that the point is. A
// slip's w is the overlap that was felt.
KERNEL void touch_bodies(Work work, Grid grid, ContactConstants contact, GLOBAL const Clock* clock,
                         GLOBAL const Surface* surfaces, GLOBAL const SurfacePoint* points,
                         GLOBAL const uint* around, GLOBAL const ContactFace* faces,
                         GLOBAL const FacePose* poses, GLOBAL const uint* starts,
                         GLOBAL const FaceKey* keys, GLOBAL const ListedFace* listed,
                         GLOBAL const Home* homes, GLOBAL const Position* positions,
                         GLOBAL const Vec4* motions, GLOBAL const Tag* tags, GLOBAL Vec4* slips,
                         GLOBAL uint* touchers, GLOBAL Touch* touches, GLOBAL Vec4* forces,
                         int scatter, SINK_PARAMETERS) {
    const real time_step = clock->time_step;
    FOR_EACH(s) {
        const SurfacePoint self = points[s];
        const uint i = self.point;
        if (positions[i].w == 0) continue;
        Vec3 outward = vec3(0, 0, 0);
        for (uint k = self.first_face; k < self.end_face; ++k)
            outward = plus(outward, xyz(poses[around[k] / 4].normal));
        Seeker seeker = {self,
                         surfaces[self.object],
                         spot_of(grid, contact, homes[i], positions[i]),
                         unit(outward),
                         NO_TOUCH,
                         REAL(1e30),
                         {0, 0, 0, 0},
                         {0, 0, 0}};
        seek_face(&seeker, grid, contact, starts, keys, listed, surfaces, poses);
        if (seeker.face == NO_TOUCH) {
            if (time_step > 0) slips[s] = zero4();
            continue;
        }

        const ContactFace face = faces[seeker.face];
        const Triple corners = {xyz(motions[face.corners.a]), xyz(motions[face.corners.b]),
                                xyz(motions[face.corners.c])};
        const Vec3 velocity = minus(xyz(motions[i]), times(corners, seeker.shares));
        const Vec3 normal = xyz(seeker.exit);
        // A point can come in from the side, already deep. Were it to feel all of that, it would be
        // shot out.
        const real receding = dot3(velocity, normal);
        const real earned = greater(slips[s].w - time_step * receding, REAL(0)) + contact.easing;
        const real overlap = time_step > 0 ? lesser(seeker.exit.w, earned) : seeker.exit.w;
        const real push = contact_push(contact, overlap, receding);
        const real limit = push * greater(seeker.surface.friction, surfaces[face.object].friction);
        Vec3 slip = xyz(slips[s]);
        const Vec3 friction = contact_friction(contact, normal, velocity, limit, time_step, &slip);
        if (time_step > 0) slips[s] = vec4(slip, overlap);
        const real own_mass = tags[i].mass * seeker.surface.heft;
        const real mass = own_mass * (face.mass / (own_mass + face.mass));
        const Vec3 force = scale(plus_scaled(friction, normal, push), mass);

        if (scatter) {
            deposit(sink, totals, forces, i, vec4(force, 0));
            deposit(sink, totals, forces, face.corners.a, vec4(scale(force, -seeker.shares.x), 0));
            deposit(sink, totals, forces, face.corners.b, vec4(scale(force, -seeker.shares.y), 0));
            deposit(sink, totals, forces, face.corners.c, vec4(scale(force, -seeker.shares.z), 0));
        } else {
            forces[i] = plus4(forces[i], vec4(force, 0));
            const Touch touch = {vec4(force, 0), seeker.shares,
                                 exchange_with(touchers + seeker.face, s)};
            touches[s] = touch;
        }
    }
}

// A face's list is in the order in which threads came, so it is read in order of index. It seldom
// has more than two entries.
KERNEL void gather_touches(Work work, GLOBAL const SurfacePoint* points, GLOBAL const uint* around,
                           GLOBAL const uint* touchers, GLOBAL const Touch* touches,
                           GLOBAL Vec4* forces) {
    FOR_EACH(s) {
        // Most points have none, and these loads do not wait for each other.
        uint heads = NO_TOUCH;
        UNROLL_BY_FOUR for (uint k = points[s].first_face; k < points[s].end_face; ++k) {
            heads &= touchers[around[k] / 4];
        }
        if (heads == NO_TOUCH) continue;
        Vec3 sum = vec3(0, 0, 0);
        for (uint k = points[s].first_face; k < points[s].end_face; ++k) {
            const uint head = touchers[around[k] / 4];
            if (head == NO_TOUCH) continue;
            const uint corner = around[k] % 4;
            for (uint from = 0;;) {
                uint least = NO_TOUCH;
                for (uint t = head; t != NO_TOUCH; t = touches[t].next)
                    least = t >= from && t < least ? t : least;
                if (least == NO_TOUCH) break;
                const Vec3 shares = touches[least].shares;
                const real share = corner == 0 ? shares.x : (corner == 1 ? shares.y : shares.z);
                sum = plus_scaled(sum, xyz(touches[least].force), -share);

                from = least + 1;
            }
        }
        forces[points[s].point] = plus4(forces[points[s].point], vec4(sum, 0));
    }
}
