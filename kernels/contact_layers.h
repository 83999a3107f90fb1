// Cloth against cloth. A sheet has no inside, so a point is held off the nearest place of a face,
// from whatever direction it comes. Two borders or folds could still pass between each other's
// points, so each edge of one is held off as a whole.

// An edge is a fold if the cosine between the normals on either side is below this.
#define FOLD_COSINE REAL(0.9)

// The points around such an edge protect it, and most edges are flat. `normals` is the sum of its
// faces' normals.
KERNEL_FUNCTION bool is_flat_edge(SurfacePoint self, Vec3 normals) {
    return self.whole_edge && self.end_face - self.first_face == 2 &&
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

// It has the sign of the weighted distance's slope along the edge, and is nearly linear.
KERNEL_FUNCTION real rise_along_edge(FacePose pose, Vec3 middle, Vec3 edge, real slide) {
    const Vec3 away = foot_on_face(pose, 0, plus_scaled(middle, edge, slide)).away;
    return dot3(away, edge) * weight_at_slide(slide) + dot3(away, away) * 2 * END_WEIGHT * slide;
}

// Where an edge's weighted distance from a face is least: by bisection, with a linear last step.
KERNEL_FUNCTION real nearest_slide(FacePose pose, Vec3 middle, Vec3 edge) {
    real low = REAL(-0.5), high = REAL(0.5);
    real low_rise = 0, high_rise = 0;
    for (int k = 0; k < (sizeof(real) == 4 ? 12 : 42); ++k) {
        const real slide = k == 0 ? low : (k == 1 ? high : (low + high) / 2);
        const real rise = rise_along_edge(pose, middle, edge, slide);
        if (rise < 0) {
            low = slide;
            low_rise = rise;
        } else {
            high = slide;
            high_rise = rise;
        }
        if (low == high) return slide;
    }
    return low + (high - low) * low_rise / (low_rise - high_rise);
}

// The point is `offset` from the centre of face `f`, which belongs to `object`.
KERNEL_FUNCTION void consider_layer(Seeker* seeker, FaceTouch* touches, ContactConstants contact,
                                    FaceData data, uint f, uint object, Vec3 offset) {
    const real gap =
        greater(seeker->surface.margin + data.surfaces[object].margin, contact.sheet_gap);
    FacePose pose = data.poses[f];
    const Vec3 normal = xyz(pose.normal);
    if (!seeker->self.whole_edge && magnitude(dot3(normal, offset)) >= gap + seeker->lookahead)
        return;
    pose.normal.w = pose.towards_b.w = pose.towards_c.w = FOLDED;

    FaceFoot foot = foot_on_face(pose, contact.flat, offset);
    real slide = 0;
    real nearer = 0;  // than its middle, at most, for an edge that is clear of the face
    if (seeker->self.whole_edge) {
        const Vec3 edge =
            scale(offset_to(data.positions[seeker->self.from], data.positions[seeker->self.to]),
                  contact.metres_per_tick);
        // The distance stays above its tangent, which spares most faces the search.
        nearer = magnitude(dot3(unit(foot.away), edge)) / 2;
        if (square_root(dot3(foot.away, foot.away)) - nearer < gap) {
            nearer = 0;
            slide = nearest_slide(pose, offset, edge);
            foot = foot_on_face(pose, 0, plus_scaled(offset, edge, slide));
        }
    }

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
        f,
        2 * object + (dot3(exit, seeker->normal) > FACING ? 1 : 0)};
    if (touch.exit.w > 0) {
        keep_touch(seeker, touches, touch);
    } else if (touch.exit.w > -seeker->lookahead) {
        foresee_touch(seeker, contact, data, touch);
    }
}
