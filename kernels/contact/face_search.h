// The search for the face that a point of a soft body touches on each of its partners. The point
// scans the nearby cells of the grid, and a candidate filter on the faces' keys (FaceKey in
// faces.h) discards most faces before consider_face() tests them exactly.

// How much further than a point a whole edge must be, at rest, from its own body's faces.
#define KINSHIP_OF_AN_EDGE REAL(1.5)

KERNEL_FUNCTION void consider_face(Seeker* seeker, FaceTouch* touches, LayerList* layers, Grid grid,
                                   ContactConstants contact, GLOBAL const ListedFace* all_listed,
                                   uint place, FaceData data) {
    GLOBAL const ListedFace* const listed = all_listed + place;
    const uint object = listed->object;
    const bool itself = object == seeker->self.object;
    const Vec3 at_rest = minus(listed->rest, xyz(seeker->self.rest));
    const real kinship = contact.kinship * (seeker->self.whole_edge ? KINSHIP_OF_AN_EDGE : 1);
    const bool kin = itself && dot3(at_rest, at_rest) < kinship * kinship;
    // A crushed cell's face would hold its own body inside out.
    if (itself && (!seeker->surface.touches_itself || listed->centre.inside.w != 0)) return;
    if (kin && !seeker->surface.sheet) return;
    const Vec3 offset = offset_from_face(grid, contact, listed->centre, seeker->spot);
    if (dot3(offset, offset) >= contact.reach * contact.reach) return;

    const uint f = listed->centre.cell.label;
    if (kin && !is_folded_onto(seeker->self, data.faces + f, at_rest, offset)) return;
    const bool sheet = listed->normal.w != 0;
    if (sheet && seeker->surface.sheet) {
        if (seeker->self.whole_edge ||
            magnitude(dot3(xyz(listed->normal), offset)) <
                gap_between_layers(seeker, contact, data, object) + seeker->lookahead)
            layers->places[layers->count++] = place;
        return;
    }
    if (seeker->self.whole_edge) return;

    // Cloth shows a solid's point the side that it is touching already, or else the one that is
    // opposed to it.
    Vec3 normal = xyz(listed->normal);
    const uint last = last_touch_with(seeker, object, normal);
    const bool held = last < seeker->last_count;
    const Vec3 last_exit = held ? xyz(seeker->last_exits[last]) : vec3(0, 0, 0);
    if (sheet && (held ? dot3(normal, last_exit) : -dot3(normal, seeker->normal)) < 0)
        normal = scale(normal, -1);
    const bool opposed = seeker->surface.sheet || dot3(normal, seeker->normal) < -FACING;
    if (!opposed && (itself || (sheet && dot3(normal, last_exit) <= SAME_WAY))) return;

    const real gap = seeker->surface.margin + data.surfaces[object].margin;
    const real height = dot3(normal, offset);
    // A face of a solid that is apart still shows that the point is outside.
    if (height >= gap + (sheet ? seeker->lookahead : contact.lookahead) ||
        height <= -contact.deepest)
        return;
    // A point that is behind the whole thickness of a thin body is outside it.
    if (!sheet && height <= -2 * data.faces[f].depth) return;
    // The far side of a thin body is opposed to the far side of cloth, and behind it.
    if (sheet && !held && height <= -seeker->self.depth) return;

    const FacePose pose = data.poses[f];
    FaceTouch touch = {vec4(normal, gap - height),
                       shares_under(pose, contact.flat, offset),
                       gap,
                       0,
                       0,
                       f,
                       2 * object};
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
    if (apart && height < gap + seeker->lookahead) foresee_touch(seeker, contact, data, touch);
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

// The candidate filter for up to 32 faces. It reads keys eight at a time, so it may read up to
// seven past `end`. A face of the point's own body passes only if the dot product of the two keys'
// normals is at most `most_product`.
KERNEL_FUNCTION Survivors filter_faces(FaceKey own, int most_product, GLOBAL const FaceKey* keys,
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
    LayerList layers;
    layers.count = 0;
    for (int k = 0; k < z.count; ++k) {
        for (int j = 0; j < y.count; ++j) {
            GLOBAL const uint* const row =
                starts + cell_at(grid, 0, folded(grid.y, y.first + j), folded(grid.z, z.first + k));
            for (int wrapped = 0; wrapped <= (spill > 0 ? 1 : 0); ++wrapped) {
                const uint end = row[wrapped ? spill : grid.x.cells + (spill < 0 ? spill : 0)];
                for (uint at = row[wrapped ? 0 : x.first]; at < end; at += 32) {
                    Survivors survivors =
                        filter_faces(own, most_product, keys, at, end - at < 32 ? end : at + 32);
                    while (survivors.mask != 0)
                        consider_face(seeker, touches, &layers, grid, contact, listed,
                                      take_survivor(&survivors), data);
                    // Empty the list if the next 32 faces could overflow it.
                    if (layers.count + 32 > MOST_LISTED_LAYERS)
                        meet_layers(seeker, touches, &layers, grid, contact, listed, data);
                }
            }
        }
    }
    meet_layers(seeker, touches, &layers, grid, contact, listed, data);
}
