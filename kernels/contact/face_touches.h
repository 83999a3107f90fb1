// How a point of a soft body lies against one face, and the touches that it keeps. It has one with
// each of its partners: a body, or between layers of cloth one side of a body.
// docs/solid-methods.md has the rules.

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
    real mass;   // as its contact spring is sized
    real depth;  // that cloth may come into its body there
    uint object;
    uint first_face, end_face;  // in the list of the faces around each point
    int whole_edge;             // 1 if it is the middle of an edge that meets cloth, as in layers.h
} SurfacePoint;

// What a search reads of the faces.
typedef struct {
    GLOBAL const Surface* surfaces;
    GLOBAL const ContactFace* faces;
    GLOBAL const FacePose* poses;
    GLOBAL const Position* positions;
    GLOBAL const Vec4* motions;
} FaceData;

// How a point lies against a face.
typedef struct {
    Vec4 exit;    // the way out of the face; w: the overlap, which is negative if they are apart
    Vec3 shares;  // of the face's corners
    real gap;     // that the two keep
    real rank;    // Of a partner's faces, the one with the least counts.
    real slide;   // along a whole edge from its middle, as a share of its length; 0 for a point
    uint face, partner;
} FaceTouch;

// A whole edge's distance from a face is the least, along it, of the true one times this weight.
// Without that, the place of the touch would jump from end to end of an edge that lies flat. The
// force and the velocity take the same weight, so that energy is conserved.
#define END_WEIGHT REAL(0.8)

KERNEL_FUNCTION real weight_at_slide(real slide) { return 1 + END_WEIGHT * slide * slide; }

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

KERNEL_FUNCTION Vec3 velocity_over(const Seeker* seeker, FaceData data, FaceTouch touch) {
    const Corners corners = data.faces[touch.face].corners;
    const Triple velocities = {xyz(data.motions[corners.a]), xyz(data.motions[corners.b]),
                               xyz(data.motions[corners.c])};
    const Vec3 velocity = minus(seeker->velocity, times(velocities, touch.shares));
    if (touch.slide == 0) return velocity;
    const Vec3 spread =
        minus(xyz(data.motions[seeker->self.to]), xyz(data.motions[seeker->self.from]));
    return scale(plus_scaled(velocity, spread, touch.slide), weight_at_slide(touch.slide));
}

// Layers of cloth have no sides to tell apart, so they must be held before they meet.
KERNEL_FUNCTION ContactSpring spring_against(const Seeker* seeker, ContactConstants contact,
                                             FaceData data, uint f, real gap) {
    const ContactFace face = data.faces[f];
    real depth = face.depth;
    if (data.surfaces[face.object].sheet)
        depth = seeker->surface.sheet ? 0 : lesser(depth, seeker->self.depth);
    return spring_for(contact, 1 / (1 / seeker->self.mass + 1 / face.mass), gap + depth);
}

// Shortens the next step for a face that it is about to meet.
KERNEL_FUNCTION void foresee_touch(Seeker* seeker, ContactConstants contact, FaceData data,
                                   FaceTouch touch) {
    const real closing = -dot3(velocity_over(seeker, data, touch), xyz(touch.exit));
    seeker->rate = greater(
        seeker->rate, approach_rate(spring_against(seeker, contact, data, touch.face, touch.gap),
                                    touch.exit.w, closing, seeker->acceleration));
}

// Which of its last touches was with this body, or `last_count` if none was. Cloth may have had one
// on each side, and which side is which changes as a border turns, so the way out decides.
KERNEL_FUNCTION uint last_touch_with(const Seeker* seeker, uint object, Vec3 exit) {
    uint found = seeker->last_count;
    real most_alike = -2;
    for (uint k = 0; k < seeker->last_count; ++k) {
        const Vec4 last = seeker->last_exits[k];
        if (((uint)last.w - 1) / 2 != object || dot3(xyz(last), exit) <= most_alike) continue;
        most_alike = dot3(xyz(last), exit);
        found = k;
    }
    return found;
}

// The corners' shares at the foot of a point that is `offset` from a face's centre.
KERNEL_FUNCTION Vec3 shares_under(FacePose pose, int flat, Vec3 offset) {
    const real b = (flat ? REAL(0.5) : REAL(1.0 / 3)) + dot3(xyz(pose.towards_b), offset);
    const real c = flat ? 0 : REAL(1.0 / 3) + dot3(xyz(pose.towards_c), offset);
    return vec3(1 - b - c, b, c);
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
