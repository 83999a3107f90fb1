// A point of a soft body looks for the face that it touches in each of its partners. A partner is a
// body, or between layers of cloth one side of a body. docs/solid-methods.md has the rules.

// How far beyond a face's edges a point still touches it, as a share of the face.
#define FACE_OVERHANG REAL(0.1)
// A point and a face are opposed if the cosine between their normals is below minus this.
#define FACING REAL(0.2)
// A touch goes on if the cosine between its last way out and the new one is above this.
#define SAME_WAY REAL(0.7)
// Faces that meet at the nearest place are equally near. This prefers the one that faces the point.
#define SIDEWAYS_COST REAL(1.02)
// The partners that a point keeps track of as it searches. A corner in a stack of blocks has eight.
#define MOST_PARTNERS 8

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

// How a point lies against a face.
typedef struct {
    Vec4 exit;    // the way out of the face; w: the overlap, which is negative if they are apart
    Vec3 shares;  // of the face's corners
    real gap;     // that the two keep
    real rank;    // Of a partner's faces, the one with the least counts.
    uint face, partner;
} FaceTouch;

// A point in search of faces.
typedef struct {
    SurfacePoint self;
    Surface surface;
    Spot spot;
    Vec3 normal, velocity;
    real lookahead, acceleration;
    // The ways out of its touches in the last step; w: 1 + the partner.
    GLOBAL const Vec4* last_exits;
    uint last_count;
    real rate;   // 1/s; of the faces that it is about to meet
    uint found;  // partners so far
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

// Which of its last touches was with this partner. It is `last_count` if none was.
KERNEL_FUNCTION uint last_touch_with(const Seeker* seeker, uint partner) {
    uint k = 0;
    while (k < seeker->last_count && seeker->last_exits[k].w != (real)(partner + 1)) ++k;
    return k;
}

// From the foot of a point on a face's plane to the nearest place on the face.
typedef struct {
    Vec3 offset, change;  // in metres, and in the corners' shares
    real room;  // how much of that lies under a dent; negative if the point is not over the face
} WayToFace;

KERNEL_FUNCTION WayToFace way_to_face(FacePose pose, int flat, Vec3 shares, real sunk, real reach) {
    const Vec3 to_b = xyz(pose.towards_b);
    const Vec3 to_c = flat ? vec3(0, 0, 0) : xyz(pose.towards_c);
    const Vec3 gradients[3] = {scale(plus(to_b, to_c), -1), to_b, to_c};
    const real parts[3] = {shares.x, shares.y, shares.z};
    const real dents[3] = {pose.normal.w, pose.towards_b.w, pose.towards_c.w};
    WayToFace way = {{0, 0, 0}, {0, 0, 0}, 0};
    real furthest = 0;
    IN_LANES for (int k = 0; k < 3; ++k) {
        if (parts[k] >= 0) continue;
        const real altitude = inverse_root(dot3(gradients[k], gradients[k]));
        const real beyond = -parts[k] * altitude;
        const real room = dents[k] == FOLDED ? reach : sunk * dents[k];
        if (beyond > FACE_OVERHANG * altitude + room) {
            way.room = -1;
            return way;
        }
        way.room = greater(way.room, room);
        if (beyond > furthest) way.offset = scale(gradients[k], beyond * altitude);
        furthest = greater(furthest, beyond);
    }
    if (furthest == 0) return way;

    // That leads to the line of an edge. Beyond its end, the corner is nearest.
    const Vec3 on_line = vec3(greater(shares.x + dot3(gradients[0], way.offset), REAL(0)),
                              greater(shares.y + dot3(to_b, way.offset), REAL(0)),
                              greater(shares.z + dot3(to_c, way.offset), REAL(0)));
    way.change = minus(scale(on_line, 1 / (on_line.x + on_line.y + on_line.z)), shares);
    const Vec3 normal = xyz(pose.normal);
    const Vec3 edge_b = cross3(xyz(pose.towards_c), normal);
    const Vec3 edge_c = cross3(normal, to_b);
    way.offset = scale(plus_scaled(scale(edge_b, way.change.y), edge_c, way.change.z),
                       1 / dot3(edge_b, to_b));
    return way;
}

// `touches` stays the best of each of the lowest partners, in whatever order the faces come.
KERNEL_FUNCTION void keep_touch(Seeker* seeker, FaceTouch* touches, FaceTouch touch) {
    uint highest = 0;
    for (uint k = 0; k < seeker->found; ++k) {
        if (touches[k].partner == touch.partner) {
            if (touch.rank < touches[k].rank ||
                (touch.rank == touches[k].rank && touch.face < touches[k].face))
                touches[k] = touch;
            return;
        }
        if (touches[k].partner > touches[highest].partner) highest = k;
    }
    if (seeker->found < MOST_PARTNERS) {
        touches[seeker->found++] = touch;
    } else if (touch.partner < touches[highest].partner) {
        touches[highest] = touch;
    }
}

KERNEL_FUNCTION Vec3 offset_from_face(Grid grid, ContactConstants contact, Spot centre, Spot spot) {
    if (!(grid.x.periodic | grid.y.periodic | grid.z.periodic))
        return spot_to(contact, centre, spot);
    const Vec3 inside = minus(xyz(spot.inside), xyz(centre.inside));
    return vec3(nearest_along(grid.x, contact.widths.x, spot.cell.x - centre.cell.x, inside.x),
                nearest_along(grid.y, contact.widths.y, spot.cell.y - centre.cell.y, inside.y),
                nearest_along(grid.z, contact.widths.z, spot.cell.z - centre.cell.z, inside.z));
}

KERNEL_FUNCTION void consider_face(Seeker* seeker, FaceTouch* touches, Grid grid,
                                   ContactConstants contact, GLOBAL const ListedFace* listed,
                                   FaceData data) {
    const uint object = listed->object;
    const bool itself = object == seeker->self.object;
    const Vec3 at_rest = minus(listed->rest, xyz(seeker->self.rest));
    // A crushed cell's face would hold its own body inside out.
    if (itself && (!seeker->surface.touches_itself || listed->centre.inside.w != 0 ||
                   dot3(at_rest, at_rest) < contact.kinship * contact.kinship))
        return;
    const Vec3 offset = offset_from_face(grid, contact, listed->centre, seeker->spot);
    if (dot3(offset, offset) >= contact.reach * contact.reach) return;

    // Cloth turns its face towards other cloth. To a solid's point it shows the side that the point
    // is touching already, or else the one that is opposed to it.
    const bool sheet = listed->normal.w != 0;
    const bool layers = sheet && seeker->surface.sheet;
    Vec3 normal = xyz(listed->normal);
    if (layers && dot3(normal, offset) < 0) normal = scale(normal, -1);
    const uint partner = 2 * object + (layers && dot3(normal, seeker->normal) > 0 ? 1 : 0);
    const uint last = last_touch_with(seeker, partner);
    const bool held = !layers && last < seeker->last_count;
    const Vec3 last_exit = held ? xyz(seeker->last_exits[last]) : vec3(0, 0, 0);
    if (sheet && !layers && (held ? dot3(normal, last_exit) : -dot3(normal, seeker->normal)) < 0)
        normal = scale(normal, -1);
    const bool opposed = seeker->surface.sheet || dot3(normal, seeker->normal) < -FACING;
    if (!opposed && (itself || (sheet && dot3(normal, last_exit) <= SAME_WAY))) return;

    const real margins = seeker->surface.margin + data.surfaces[object].margin;
    const real gap = layers ? greater(margins, contact.sheet_gap) : margins;
    const real height = dot3(normal, offset);
    // A face of a solid that is apart still shows that the point is outside.
    if (height >= gap + (sheet ? seeker->lookahead : contact.lookahead) ||
        height <= -contact.deepest)
        return;

    const uint f = listed->centre.cell.label;
    const FacePose pose = data.poses[f];
    const real b = (contact.flat ? REAL(0.5) : REAL(1.0 / 3)) + dot3(xyz(pose.towards_b), offset);
    const real c = contact.flat ? 0 : REAL(1.0 / 3) + dot3(xyz(pose.towards_c), offset);
    FaceTouch touch = {vec4(normal, gap - height), vec3(1 - b - c, b, c), gap, 0, f, partner};
    const WayToFace way =
        way_to_face(pose, contact.flat, touch.shares, greater(-height, REAL(0)), contact.reach);
    if (way.room < 0) return;
    const real sideways = square_root(dot3(way.offset, way.offset));
    if (way.room > 0) {
        const real part = lesser(way.room / greater(sideways, REAL(1e-20)), REAL(1));
        const Vec3 out = plus_scaled(scale(normal, -height), way.offset, part);
        const real depth = square_root(dot3(out, out));
        if (depth >= contact.deepest) return;
        if (depth > 0) touch.exit = vec4(scale(out, 1 / depth), gap + depth);
        touch.shares = plus_scaled(touch.shares, way.change, part);
    }

    const bool apart = touch.exit.w <= 0;
    if (apart && height < gap + seeker->lookahead) {
        const real closing = -dot3(velocity_over(seeker, data, f, touch.shares), normal);
        seeker->rate =
            greater(seeker->rate, approach_rate(spring_against(seeker, contact, data, f, gap),
                                                gap - height, closing, seeker->acceleration));
    }
    if (apart && sheet) return;
    // A corner that is flush with a body's side must leave by the face that it came in by. So a
    // touch that goes on comes first, and then an opposed face has a start on the others.
    const bool goes_on = !apart && dot3(xyz(touch.exit), last_exit) > SAME_WAY;
    touch.rank = square_root(height * height + SIDEWAYS_COST * sideways * sideways) +
                 (opposed ? 0 : contact.deepest / 5) + (goes_on ? 0 : 2 * contact.reach);
    keep_touch(seeker, touches, touch);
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

// Up to 32 faces, eight at a time, which may read a little past the last key. A face of the point's
// own body passes only if their normals' product is at most `most_product`.
KERNEL_FUNCTION Survivors sieve_faces(FaceKey own, int most_product, GLOBAL const FaceKey* keys,
                                      uint begin, uint end) {
    uint mask = 0;
    for (uint at = begin; at < end; at += 8) {
        GLOBAL const FaceKey* const eight = keys + at;
        uint passed = 0;
        IN_LANES for (int k = 0; k < 8; ++k) {
            const uint apart = (eight[k].place | 0xffU) - (own.place | 0xffU);
            const uint other = (eight[k].place ^ own.place) | (eight[k].normal ^ own.normal);
            const uint passes =
                (uint)(dot_bytes(apart, apart) < KEY_REACH * KEY_REACH) &
                ((uint)(dot_bytes(eight[k].normal, own.normal & ~0xffU) <= most_product) |
                 (uint)((other & 0xffU) != 0));
            passed |= passes << (7 - k);
        }
        mask = 256 * mask + passed;
    }
    const Survivors survivors = {end - 1, mask >> ((begin - end) & 7U)};
    return survivors;
}

KERNEL_FUNCTION void seek_faces(Seeker* seeker, FaceTouch* touches, Grid grid,
                                ContactConstants contact, GLOBAL const uint* starts,
                                GLOBAL const FaceKey* keys, GLOBAL const ListedFace* listed,
                                FaceData data) {
    const Spot spot = seeker->spot;
    const FaceKey own = face_key_of(contact, spot, seeker->normal, seeker->self.object);
    // A product of -1,600 is a cosine of -0.16, which leaves room for the keys' rounding.
    const int most_product =
        seeker->surface.sheet || seeker->self.object >= LAST_KEYED_OBJECT ? 0x10000 : -1600;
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
                    Survivors survivors =
                        sieve_faces(own, most_product, keys, at, end - at < 32 ? end : at + 32);
                    while (survivors.mask != 0)
                        consider_face(seeker, touches, grid, contact,
                                      listed + take_survivor(&survivors), data);
                }
            }
        }
    }
}
