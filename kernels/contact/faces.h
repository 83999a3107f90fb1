// The faces of soft bodies' surfaces, sorted into the grid at every step.

typedef struct {
    ContactMaterial material;
    real margin;  // half the thickness of cloth
    int sheet;    // 1 for cloth, whose faces have two sides
    int touches_itself;
} Surface;

// A triangle, or in 2-D a segment whose last corner repeats the first.
typedef struct {
    Corners corners;  // d: a point behind it
    Vec4 rest;        // its centre, from its body's first point; w: the least that d may lie behind
    uint beyond[3];   // the far corner of the next face, over the edge opposite each corner
    real mass;        // of its lightest corner
    real depth;       // that a point may sink into it
    uint object;
} ContactFace;

// How a face lies now. The three w are the dents at the edges opposite a, b and c.
typedef struct {
    Vec4 normal;
    Vec4 towards_b, towards_c;  // the gradients of those corners' shares
} FacePose;

// The dent of an edge whose faces have folded towards each other by more than a right angle.
#define FOLDED REAL(1000)

// The slope at which the next face rises beyond an edge, or 0 if it falls away. `inward` is across
// the edge, and `far` leads from the edge to that face's far corner. A cleft can close so far that
// its sides cross. It differs from a sharp ridge in that its cell, `behind` thick, is outside it.
KERNEL_FUNCTION real dent_at(Vec3 normal, Vec3 inward, Vec3 far, real behind, bool crushed) {
    const real rise = dot3(far, normal);
    const real run = -dot3(far, unit(inward));
    if (run < 0 && -rise < behind / 2 && !crushed) return FOLDED;
    return rise > 0 ? rise / greater(run, rise / 100) : 0;
}

KERNEL_FUNCTION int cell_along(int cell, real inside, real width) {
    return cell + (int)round_down(inside / width);
}

// A face is pressed if a corner felt more than this share of the gap between layers of cloth in the
// last step. Its edges may then reach another layer even where they are flat.
#define PRESSED_OVERLAP REAL(0.25)

KERNEL_FUNCTION uint is_pressed(ContactConstants contact, Corners corners,
                                GLOBAL const real* felt) {
    const real most = greater(felt[corners.a], greater(felt[corners.b], felt[corners.c]));
    return most > PRESSED_OVERLAP * contact.sheet_gap ? 1 : 0;
}

// Also counts the faces of each cell, as count_cells does. The w of a centre is 1 if the face's
// cell is crushed or inverted. `has_edges` is 0 if none will read `pressed`.
KERNEL void pose_faces(Work work, Grid grid, ContactConstants contact, int has_edges,
                       GLOBAL const ContactFace* faces, GLOBAL const real* felt,
                       GLOBAL const Home* homes, GLOBAL const Position* positions,
                       GLOBAL FacePose* poses, GLOBAL uint* pressed, GLOBAL Spot* centres,
                       GLOBAL uint* cells, GLOBAL uint* counts, GLOBAL uint* arrivals) {
    FOR_EACH(f) {
        const Corners corners = faces[f].corners;
        const Position a = positions[corners.a];
        const Position b = positions[corners.b];
        const Position c = positions[corners.c];
        const Vec3 to_b = scale(offset_to(a, b), contact.metres_per_unit);
        const Vec3 to_c = scale(offset_to(a, c), contact.metres_per_unit);
        const Vec3 side = contact.flat ? vec3(0, 1, 0) : to_c;
        const Vec3 area = cross3(to_b, side);
        const Vec3 normal = unit(area);
        const real size = dot3(area, normal);
        const real inverse = 1 / greater(size, REAL(1e-30));
        const Vec3 towards_b = scale(cross3(side, normal), inverse);
        const Vec3 towards_c = scale(cross3(normal, to_b), inverse);
        const real behind =
            -dot3(offset_to(a, positions[corners.d]), normal) * contact.metres_per_unit;
        const bool crushed = behind < faces[f].rest.w;
        const Vec3 inward[3] = {scale(plus_scaled(towards_b, towards_c, contact.flat ? 0 : 1), -1),
                                towards_b, towards_c};
        real dents[3] = {0, 0, 0};
        IN_LANES for (int k = 0; k < 3; ++k) {
            if (faces[f].beyond[k] == NO_INDEX) continue;
            const Vec3 far = offset_to(k == 0 ? b : a, positions[faces[f].beyond[k]]);
            dents[k] =
                dent_at(normal, inward[k], scale(far, contact.metres_per_unit), behind, crushed);
        }
        const FacePose pose = {vec4(normal, dents[0]), vec4(towards_b, dents[1]),
                               vec4(towards_c, dents[2])};
        poses[f] = pose;
        if (has_edges) pressed[f] = is_pressed(contact, corners, felt);

        Spot centre = spot_of(grid, contact, homes[corners.a], a);
        centre.cell.label = f;
        centre.inside = vec4(plus_scaled(xyz(centre.inside), plus(to_b, to_c),
                                         contact.flat ? REAL(0.5) : REAL(1.0 / 3)),
                             crushed ? 1 : 0);
        centres[f] = centre;

        uint cell = NO_CELL;
        if (a.w * b.w * c.w * size > 0) {
            const Vec3 widths = contact.widths;
            cell =
                cell_at(grid, folded(grid.x, cell_along(centre.cell.x, centre.inside.x, widths.x)),
                        folded(grid.y, cell_along(centre.cell.y, centre.inside.y, widths.y)),
                        folded(grid.z, cell_along(centre.cell.z, centre.inside.z, widths.z)));
            arrivals[f] = fetch_increment(counts + cell);
        }
        cells[f] = cell;
    }
}

// The copy of a face that the search reads, sorted by cell.
typedef struct {
    Spot centre;
    Vec4 normal;  // w: 1 for cloth
    Vec3 rest;
    uint object;
} ListedFace;

KERNEL_FUNCTION Vec3 offset_from_face(Grid grid, ContactConstants contact, Spot centre, Spot spot) {
    if (!(grid.x.periodic | grid.y.periodic | grid.z.periodic))
        return spot_to(contact, centre, spot);
    const Vec3 inside = minus(xyz(spot.inside), xyz(centre.inside));
    return vec3(nearest_along(grid.x, contact.widths.x, spot.cell.x - centre.cell.x, inside.x),
                nearest_along(grid.y, contact.widths.y, spot.cell.y - centre.cell.y, inside.y),
                nearest_along(grid.z, contact.widths.z, spot.cell.z - centre.cell.z, inside.z));
}

// The key for the candidate filter: a position and a normal, with one byte for each axis. It lets a
// search discard nearly all faces: those out of reach, and the point's own neighbours, which face
// the same way as it does. The position is encoded as in key_of(). The low bytes of the two words
// together hold the object's index.
typedef struct __attribute__((aligned(8))) {
    uint place, normal;
} FaceKey;

KERNEL_FUNCTION uint place_byte(int cell, real inside, real width, real steps) {
    return ((uint)cell * (uint)steps + (uint)(int)round_down(inside / width * steps)) & 0xffU;
}

KERNEL_FUNCTION uint normal_byte(real component) {
    return (uint)(int)round_nearest(100 * component) & 0xffU;
}

// Objects with a higher index share this value in their keys.
#define LAST_KEYED_OBJECT 0xffffU

KERNEL_FUNCTION FaceKey face_key_of(ContactConstants contact, Spot spot, Vec3 normal, uint object) {
    const Vec3 widths = contact.widths;
    const Vec3 steps = contact.key_steps;
    const uint keyed = object < LAST_KEYED_OBJECT ? object : LAST_KEYED_OBJECT;
    const FaceKey key = {(keyed & 0xffU) |
                             place_byte(spot.cell.x, spot.inside.x, widths.x, steps.x) << 8 |
                             place_byte(spot.cell.y, spot.inside.y, widths.y, steps.y) << 16 |
                             place_byte(spot.cell.z, spot.inside.z, widths.z, steps.z) << 24,
                         keyed >> 8 | normal_byte(normal.x) << 8 | normal_byte(normal.y) << 16 |
                             normal_byte(normal.z) << 24};
    return key;
}

// The order within a cell is arbitrary; the search's result does not depend on it.
KERNEL void list_faces(Work work, ContactConstants contact, GLOBAL const Surface* surfaces,
                       GLOBAL const ContactFace* faces, GLOBAL const FacePose* poses,
                       GLOBAL const Spot* centres, GLOBAL const uint* cells,
                       GLOBAL const uint* starts, GLOBAL const uint* arrivals,
                       GLOBAL ListedFace* listed, GLOBAL FaceKey* keys) {
    FOR_EACH(f) {
        if (cells[f] == NO_CELL) continue;
        const uint place = starts[cells[f]] + arrivals[f];
        const int sheet = surfaces[faces[f].object].sheet;
        const ListedFace face = {centres[f], vec4(xyz(poses[f].normal), (real)sheet),
                                 xyz(faces[f].rest), faces[f].object};
        listed[place] = face;
        keys[place] = face_key_of(contact, face.centre, xyz(face.normal), face.object);
    }
}
