// Where a feature of a solid comes nearest to a shape. Everything is along the shape's own axes,
// from its centre.

#define FEATURE_POINT 0
#define FEATURE_SEGMENT 1
#define FEATURE_ARC 2  // from corner a to corner b, about corner c
#define FEATURE_TRIANGLE 3

typedef struct {
    Vec4 exit;  // at the place; its w is huge if the feature's corners are its nearest places
    Vec3 place;
    Vec3 shares;  // of the corners
} Nearest;

// A place on an edge, and the rate at which the distance grows along it there.
typedef struct {
    Vec4 exit;
    real along, slope;
} EdgeSample;

typedef struct {
    Vec3 from, to;
    Vec3 hub;     // of an arc
    real radius;  // of an arc; 0 if the edge is straight
} Edge;

KERNEL_FUNCTION Vec3 place_on(Edge edge, real along) {
    const Vec3 place = between(edge.from, edge.to, along);
    return edge.radius == 0 ? place
                            : plus_scaled(edge.hub, unit(minus(place, edge.hub)), edge.radius);
}

KERNEL_FUNCTION EdgeSample edge_sample(Edge edge, real along, Vec3 place, Vec4 exit) {
    const Vec3 chord = minus(edge.to, edge.from);
    const Vec3 tangent = edge.radius == 0 ? chord : across(chord, unit(minus(place, edge.hub)));
    const EdgeSample sample = {exit, along, dot3(xyz(exit), tangent)};
    return sample;
}

// Bisects between a sample where the distance falls and one where it rises. The last step is
// linear, which also leaves the exit square to the edge where the distance has a crease.
KERNEL_FUNCTION EdgeSample nearest_between(ShapeOutline outline, GLOBAL const float* distances,
                                           Edge edge, EdgeSample low, EdgeSample high) {
    for (int k = 0; k < (sizeof(real) == 4 ? 13 : 42); ++k) {
        const real along = (low.along + high.along) / 2;
        const Vec3 place = place_on(edge, along);
        const EdgeSample middle =
            edge_sample(edge, along, place, exit_from(outline, distances, place, outline.rounding));
        if (middle.slope < 0) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const real share = low.slope / (low.slope - high.slope);
    const EdgeSample nearest = {vec4(unit(between(xyz(low.exit), xyz(high.exit), share)),
                                     low.exit.w + share * (high.exit.w - low.exit.w)),
                                low.along + share * (high.along - low.along), 0};
    return nearest;
}

KERNEL_FUNCTION Vec3 corner_of(Triple corners, int k) {
    return k == 0 ? corners.a : (k == 1 ? corners.b : corners.c);
}

KERNEL_FUNCTION Vec3 share_for(int k) {
    return vec3((real)(k == 0), (real)(k == 1), (real)(k == 2));
}

// A convex shape is nearest to the inside of a triangle only where it reaches furthest towards it.
KERNEL_FUNCTION bool meets_inside(ShapeOutline outline, Triple corners, Nearest* nearest) {
    const Vec3 to_b = minus(corners.b, corners.a);
    const Vec3 to_c = minus(corners.c, corners.a);
    const Vec3 area = cross3(to_b, to_c);
    const Vec3 normal = scale(unit(area), sign_of(dot3(area, corners.a)));
    const Vec3 offset = minus(furthest_in_core(outline, normal), corners.a);
    const real height = -dot3(offset, normal);
    const real b = dot3(cross3(offset, to_c), area) / dot3(area, area);
    const real c = dot3(cross3(to_b, offset), area) / dot3(area, area);
    if (!(height > 0 && b >= 0 && c >= 0 && b + c <= 1)) return false;
    nearest->exit = vec4(normal, height - outline.rounding);
    nearest->shares = vec3(1 - b - c, b, c);
    nearest->place = times(corners, nearest->shares);
    return true;
}

// The nearest place of an edge or a face, if it is nearer than `within` and than every corner.
// `corner` gets the nearest of those.
KERNEL_FUNCTION Nearest nearest_on_feature(ShapeOutline outline, GLOBAL const float* distances,
                                           int kind, Triple corners, real within, Nearest* corner) {
    const int count = kind == FEATURE_TRIANGLE ? 3 : 2;
    Vec4 exits[3];
    for (int k = 0; k < count; ++k) {
        exits[k] = exit_from(outline, distances, corner_of(corners, k), outline.rounding);
        const Nearest one = {exits[k], corner_of(corners, k), share_for(k)};
        if (k == 0 || one.exit.w < corner->exit.w) *corner = one;
    }
    Nearest nearest = {{0, 0, 0, REAL(1e30)}, {0, 0, 0}, {0, 0, 0}};
    const bool convex = outline.sample_step == 0 && outline.middle == 0;
    if (count == 3 && convex && meets_inside(outline, corners, &nearest)) return nearest;

    const Vec3 spoke = minus(corners.a, corners.c);
    const real radius = kind == FEATURE_ARC ? square_root(dot3(spoke, spoke)) : 0;
    for (int k = 0; k < (count == 3 ? 3 : 1); ++k) {
        const int next = (k + 1) % 3;
        const Edge edge = {corner_of(corners, k), corner_of(corners, next), corners.c, radius};
        const EdgeSample low = edge_sample(edge, 0, edge.from, exits[k]);
        const EdgeSample high = edge_sample(edge, 1, edge.to, exits[next]);
        if (!(low.slope < 0 && high.slope > 0)) continue;
        // The distance from a convex shape stays above its tangents.
        if (convex && radius == 0 &&
            greater(low.exit.w + low.slope, high.exit.w - high.slope) >= within)
            continue;
        const EdgeSample found = nearest_between(outline, distances, edge, low, high);
        if (found.exit.w >= lesser(nearest.exit.w, corner->exit.w)) continue;
        nearest.exit = found.exit;
        nearest.place = place_on(edge, found.along);
        nearest.shares = between(share_for(k), share_for(next), found.along);
    }
    return nearest;
}

// A point meets a shape's sharp edges. Samples are exact only near their surface, so a ball looks
// again from the place on its own surface that faces them.
KERNEL_FUNCTION Nearest nearest_on_ball(ShapeOutline outline, GLOBAL const float* distances,
                                        Vec3 centre, real radius) {
    const int looks = outline.sample_step > 0 && radius > outline.sample_step / 2 ? 3 : 1;
    Vec3 arm = vec3(0, 0, 0);
    Nearest nearest = {{0, 0, 0, 0}, centre, {1, 0, 0}};
    for (int k = 0; k < looks; ++k) {
        nearest.exit = exit_from(outline, distances, minus(centre, arm), 0);
        nearest.exit.w += dot3(arm, xyz(nearest.exit));
        arm = scale(xyz(nearest.exit), radius);
    }
    return nearest;
}
