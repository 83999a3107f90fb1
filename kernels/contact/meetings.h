// A feature as it lies now, and where and how fast it meets a shape.

typedef struct {
    uint corners[3];  // points, or else among the corners of rigid bodies
    uint object;
    real radius;
    real mass;  // as its contact spring is sized
    uint first_slot;
    uchar slots, kind, ignored;
} Feature;

// Offsets are from the pose's origin, which for a soft one is its first
// corner.
typedef struct {
    FramePose pose;
    Triple corners, velocities;
    Vec3 lightness;  // of a soft one's corners, 1/kg; 0 if pinned
    Vec3 middle;
} PlacedFeature;

// False if it has lost a point.
KERNEL_FUNCTION bool place_soft_feature(PlacedFeature* placed, Grid grid, ContactConstants contact,
                                        Feature feature, GLOBAL const Home* homes,
                                        GLOBAL const Position* positions,
                                        GLOBAL const Vec4* motions, GLOBAL const Tag* tags) {
    const uint a = feature.corners[0];
    const uint b = feature.corners[1];
    const uint c = feature.corners[2];
    const FramePose pose = {spot_of(grid, contact, homes[a], positions[a]),
                            {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                            {0, 0, 0},
                            {0, 0, 0},
                            {0, 0, 0},
                            {0, 0, 0}};
    placed->pose = pose;
    const Triple corners = {{0, 0, 0},
                            scale(offset_to(positions[a], positions[b]), contact.metres_per_unit),
                            scale(offset_to(positions[a], positions[c]), contact.metres_per_unit)};
    const Triple velocities = {xyz(motions[a]), xyz(motions[b]), xyz(motions[c])};
    placed->corners = corners;
    placed->velocities = velocities;
    placed->lightness =
        vec3(motions[a].w / tags[a].mass, motions[b].w / tags[b].mass, motions[c].w / tags[c].mass);
    return positions[a].w * positions[b].w * positions[c].w != 0;
}

KERNEL_FUNCTION void place_rigid_feature(PlacedFeature* placed, Feature feature, FramePose pose,
                                         GLOBAL const Vec4* arms) {
    const Triple own = {xyz(arms[feature.corners[0]]), xyz(arms[feature.corners[1]]),
                        xyz(arms[feature.corners[2]])};
    const Triple unused = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    placed->pose = pose;
    placed->velocities = unused;
    placed->corners = product(pose.axes, own);
    placed->lightness = vec3(1, 1, 1);
}

KERNEL_FUNCTION ShapeSearch search_from(PlacedFeature* placed, Feature feature, uint rank,
                                        real lookahead, real wider) {
    const Triple corners = placed->corners;
    const Vec3 last = feature.kind == FEATURE_TRIANGLE ? corners.c : corners.a;
    placed->middle = between(between(corners.a, corners.b, REAL(0.5)), last,
                             feature.kind == FEATURE_TRIANGLE ? REAL(1.0 / 3) : 0);
    const Triple spokes = {minus(corners.a, placed->middle), minus(corners.b, placed->middle),
                           minus(last, placed->middle)};
    const real reach = square_root(greater(
        greater(dot3(spokes.a, spokes.a), dot3(spokes.b, spokes.b)), dot3(spokes.c, spokes.c)));
    const Spot origin = placed->pose.origin;
    const ShapeSearch search = {{origin.cell, vec4(plus(xyz(origin.inside), placed->middle), 0)},
                                reach + feature.radius + lookahead,
                                reach + feature.radius + wider,
                                rank,
                                feature.ignored};
    return search;
}

// A feature and a shape where they are nearest, along the scene's axes and from the feature's
// origin.
typedef struct {
    Vec3 normal;  // out of the shape
    real overlap;
    Vec3 place, shares;
} Meeting;

KERNEL_FUNCTION Meeting meeting_at(Nearest nearest, Triple axes, Vec3 centre, real radius,
                                   bool rigid) {
    const Vec3 normal = times(axes, xyz(nearest.exit));
    // A soft feature has no torque of its own, so it is pushed at its middle surface.
    const Meeting meeting = {
        normal, radius - nearest.exit.w,
        plus_scaled(plus(centre, times(axes, nearest.place)), normal, rigid ? -radius : 0),
        nearest.shares};
    return meeting;
}

typedef struct {
    Meeting own;           // Its overlap is hugely negative if only the feature's corners can meet.
    Meeting corner;        // the deepest corner of an edge or a face
    Vec3 velocity;         // of the feature over the shape's surface, where they meet
    real corner_receding;  // m/s; found for an arc alone
} Encounter;

// `centre` is that of the shape, from the feature's origin.
KERNEL_FUNCTION Encounter encounter_of(const PlacedFeature* placed, Feature feature, bool rigid,
                                       GLOBAL const Shape* shape, FramePose pose,
                                       GLOBAL const float* distances, Vec3 centre, real lookahead) {
    const Triple corners = {along_axes(pose.axes, minus(placed->corners.a, centre)),
                            along_axes(pose.axes, minus(placed->corners.b, centre)),
                            along_axes(pose.axes, minus(placed->corners.c, centre))};
    Nearest corner = {{0, 0, 0, REAL(1e30)}, {0, 0, 0}, {0, 0, 0}};
    const Nearest nearest =
        feature.kind == FEATURE_POINT
            ? nearest_on_ball(shape->outline, distances, corners.a, feature.radius)
            : nearest_on_feature(shape->outline, distances, feature.kind, corners,
                                 feature.radius + lookahead, &corner);
    Encounter met = {meeting_at(nearest, pose.axes, centre, feature.radius, rigid),
                     meeting_at(corner, pose.axes, centre, feature.radius, rigid),
                     {0, 0, 0},
                     0};
    if (met.own.overlap <= -lookahead) return met;

    const Vec3 carried = plus(velocity_at(pose, minus(met.own.place, centre)),
                              across(times(pose.axes, shape->belt), met.own.normal));
    met.velocity = minus(rigid ? velocity_at(placed->pose, met.own.place)
                               : times(placed->velocities, met.own.shares),
                         carried);
    if (feature.kind == FEATURE_ARC) {
        met.corner_receding =
            dot3(met.corner.normal, minus(velocity_at(placed->pose, met.corner.place),
                                          velocity_at(pose, minus(met.corner.place, centre))));
    }
    return met;
}
