// Cloth against cloth. A sheet has no inside, so a point is held off the nearest place of a face,
// from whatever direction it comes. Two borders or folds could still pass between each other's
// points, so each edge of one is held off as a whole.

// An edge is a fold if the cosine between the normals on either side is below this.
#define FOLD_COSINE REAL(0.9)

// Most edges are flat, and the points around such an edge protect it for as long as they keep their
// distance. `normals` is the sum of its faces' normals, and `pressed` is set if either face is.
KERNEL_FUNCTION bool is_protected_edge(SurfacePoint self, Vec3 normals, uint pressed) {
    return self.whole_edge && pressed == 0 && self.end_face - self.first_face == 2 &&
           dot3(normals, normals) > 2 + 2 * FOLD_COSINE;
}

// A face that lay near a point of its own sheet at rest counts once it has come within this share
// of that distance. So cloth that is not folded never touches itself, however small its faces are.
#define FOLDED_DISTANCE REAL(0.75)

// The offsets are between the point and the face's centre, at rest and now.
KERNEL_FUNCTION bool is_folded_onto(SurfacePoint self, GLOBAL const ContactFace* face, Vec3 at_rest,
                                    Vec3 offset) {
    if (dot3(offset, offset) >= FOLDED_DISTANCE * FOLDED_DISTANCE * dot3(at_rest, at_rest))
        return false;
    const Corners corners = face->corners;
    return corners.a != self.from && corners.b != self.from && corners.c != self.from &&
           corners.a != self.to && corners.b != self.to && corners.c != self.to;
}

// From the nearest place of a face to a point.
typedef struct {
    Vec3 away, shares;
} FaceFoot;

// `pose` has every edge FOLDED, so that way_to_face() turns no point away.
KERNEL_FUNCTION FaceFoot foot_on_face(FacePose pose, int flat, Vec3 offset) {
    const Vec3 normal = xyz(pose.normal);
    const Vec3 shares = shares_under(pose, flat, offset);
    const WayToFace way = way_to_face(pose, flat, shares, 0, REAL(1e30));
    const FaceFoot foot = {minus(scale(normal, dot3(normal, offset)), way.offset),
                           plus(shares, way.change)};
    return foot;
}

// A place on an edge, and its foot on a face.
typedef struct {
    FaceFoot foot;
    real slide;
    real rise;  // has the sign of the weighted distance's slope along the edge
} EdgePlace;

KERNEL_FUNCTION EdgePlace edge_place(FacePose pose, Vec3 middle, Vec3 edge, real slide) {
    const FaceFoot foot = foot_on_face(pose, 0, plus_scaled(middle, edge, slide));
    const EdgePlace place = {foot, slide,
                             dot3(foot.away, edge) * weight_at_slide(slide) +
                                 dot3(foot.away, foot.away) * 2 * END_WEIGHT * slide};
    return place;
}

// Where an edge's weighted distance from a face is least, which is where the rise is zero. The rise
// is nearly linear but for a few kinks, so two secant steps alternate with one of bisection. Its
// slope is at least the distance squared, which bounds the error that is left.
KERNEL_FUNCTION EdgePlace nearest_on_edge(FacePose pose, Vec3 middle, Vec3 edge) {
    const real tolerance = sizeof(real) == 4 ? REAL(1e-4) : REAL(1e-13);
    EdgePlace place = edge_place(pose, middle, edge, 0);
    real low = REAL(-0.5), high = REAL(0.5);
    real low_rise = 0, high_rise = 0;
    for (int k = 0; k < (sizeof(real) == 4 ? 24 : 120); ++k) {
        if (magnitude(place.rise) <= tolerance * dot3(place.foot.away, place.foot.away)) break;
        if (place.rise < 0) {
            low = place.slide;
            low_rise = place.rise;
        } else {
            high = place.slide;
            high_rise = place.rise;
        }
        if (high - low <= tolerance) break;
        real slide = place.rise < 0 ? high : low;  // The first step goes to the nearer end.
        if (k > 0)
            slide =
                low + (high - low) * (k % 3 == 0 ? REAL(0.5) : low_rise / (low_rise - high_rise));
        place = edge_place(pose, middle, edge, slide);
    }
    return place;
}

// The faces of cloth that a search has found, and has yet to measure. On a GPU the threads of a
// warp find theirs at different times, so measuring each at once would have them all wait for it.
#define MOST_LISTED_LAYERS 96
typedef struct {
    uint places[MOST_LISTED_LAYERS];  // in the grid's list of faces
    uint count;
} LayerList;

KERNEL_FUNCTION real gap_between_layers(const Seeker* seeker, ContactConstants contact,
                                        FaceData data, uint object) {
    return greater(seeker->surface.margin + data.surfaces[object].margin, contact.sheet_gap);
}

KERNEL_FUNCTION FacePose pose_of_layer(FaceData data, uint f) {
    FacePose pose = data.poses[f];
    pose.normal.w = pose.towards_b.w = pose.towards_c.w = FOLDED;
    return pose;
}

// `nearer` is the most by which an edge that is clear of the face can be nearer than its middle.
KERNEL_FUNCTION void meet_layer(Seeker* seeker, FaceTouch* touches, ContactConstants contact,
                                FaceData data, GLOBAL const ListedFace* face, real gap,
                                FaceFoot foot, real slide, real nearer) {
    const Vec3 normal = xyz(face->normal);
    const real squared = dot3(foot.away, foot.away);
    const real distance = square_root(squared);
    const real height = dot3(normal, foot.away);
    const real weight = weight_at_slide(slide);
    const Vec3 exit = distance > REAL(1e-4) * gap ? scale(foot.away, 1 / distance) : normal;
    const FaceTouch touch = {
        vec4(exit, gap + nearer - weight * distance),
        foot.shares,
        gap,
        weight * square_root(SIDEWAYS_COST * squared - (SIDEWAYS_COST - 1) * height * height),
        slide,
        face->centre.cell.label,
        2 * face->object + (dot3(exit, seeker->normal) > FACING ? 1 : 0)};
    if (touch.exit.w > 0) {
        keep_touch(seeker, touches, touch);
    } else if (touch.exit.w > -seeker->lookahead) {
        foresee_touch(seeker, contact, data, touch);
    }
}

// Measures the listed faces, and empties the list. The few that an edge may touch are listed once
// more, for the search along it.
KERNEL_FUNCTION void meet_layers(Seeker* seeker, FaceTouch* touches, LayerList* layers, Grid grid,
                                 ContactConstants contact, GLOBAL const ListedFace* listed,
                                 FaceData data) {
    if (layers->count == 0) return;
    Vec3 edge = vec3(0, 0, 0);
    if (seeker->self.whole_edge)
        edge = scale(offset_to(data.positions[seeker->self.from], data.positions[seeker->self.to]),
                     contact.metres_per_unit);
    uint close = 0;
    for (uint k = 0; k < layers->count; ++k) {
        GLOBAL const ListedFace* const face = listed + layers->places[k];
        const real gap = gap_between_layers(seeker, contact, data, face->object);
        const FaceFoot foot =
            foot_on_face(pose_of_layer(data, face->centre.cell.label), contact.flat,
                         offset_from_face(grid, contact, face->centre, seeker->spot));
        // The distance stays above its tangent, which spares most faces the search.
        const real nearer = magnitude(dot3(unit(foot.away), edge)) / 2;
        if (seeker->self.whole_edge && square_root(dot3(foot.away, foot.away)) - nearer < gap) {
            layers->places[close++] = layers->places[k];
        } else {
            meet_layer(seeker, touches, contact, data, face, gap, foot, 0, nearer);
        }
    }
    for (uint k = 0; k < close; ++k) {
        GLOBAL const ListedFace* const face = listed + layers->places[k];
        const EdgePlace nearest =
            nearest_on_edge(pose_of_layer(data, face->centre.cell.label),
                            offset_from_face(grid, contact, face->centre, seeker->spot), edge);
        meet_layer(seeker, touches, contact, data, face,
                   gap_between_layers(seeker, contact, data, face->object), nearest.foot,
                   nearest.slide, 0);
    }
    layers->count = 0;
}
