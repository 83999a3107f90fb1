// Draws ellipsoids and rods into a depth image.
//
// OpenCL 1.2 has no 64-bit minimum to hold a depth with its owner. So things are drawn twice: once
// for the depths, and once to name the owners of those that won. Neither depends on the order.

// Each ellipsoid or rod is shared among 2^lane_bits threads, so that adjacent threads write
// adjacent pixels, and so that a few large shapes can still occupy the whole GPU.
typedef struct {
    uint lane_bits;
    int naming;  // 1 the second time
} Splatting;

// A symmetric matrix.
typedef struct {
    real xx, yy, zz, xy, xz, yz;
} Quadric;

// An owner is one more than the index of a point, or this plus the index of a rod.
#define ROD_OWNER 0x80000000U

// Anything smaller could fall between the pixels.
#define LEAST_SPHERE_PIXELS 0.71F
#define LEAST_ROD_PIXELS 0.5F

KERNEL_FUNCTION Vec3 applied(Quadric m, Vec3 v) {
    return vec3(m.xx * v.x + m.xy * v.y + m.xz * v.z, m.xy * v.x + m.yy * v.y + m.yz * v.z,
                m.xz * v.x + m.yz * v.y + m.zz * v.z);
}

// The lowest bits of a depth key hold a small mark, which can be read without the second drawing.
#define MOST_MARK 7U

KERNEL_FUNCTION void claim_pixel(Splatting splatting, int pixel, real depth, uint mark, uint owner,
                                 GLOBAL uint* depths, GLOBAL uint* owners) {
    const uint key = (key_at_depth(depth) & ~MOST_MARK) | mark;
    if (splatting.naming) {
        if (depths[pixel] == key) raise_to(owners + pixel, owner);
    } else if (peek_at(depths + pixel) < key) {
        raise_to(depths + pixel, key);
    }
}

// The points p with (p - centre)ᵀ shape (p - centre) ≤ radius². Rays across it count as parallel,
// which makes its outline a conic and its depth one square root.
KERNEL_FUNCTION void splat_ellipsoid(View view, Splatting splatting, uint item, Vec3 centre,
                                     real radius, Quadric shape, uint mark, uint owner,
                                     GLOBAL uint* depths, GLOBAL uint* owners) {
    const Vec3 seen = seen_from(view, centre);
    if (!(seen.z > view.nearest + 4 * radius)) return;
    const Vec3 at = on_screen(view, seen);
    const real zoom = pixels_per_metre(view, seen.z);
    const real pixels = greater(radius * zoom, LEAST_SPHERE_PIXELS);

    const Vec3 sight = ray_through(view, at.x, at.y).direction;
    const Vec3 along = applied(shape, sight);
    const Vec3 sideways = applied(shape, view.right);
    const real a = 1 / dot3(along, sight);
    const real slope_x = a * dot3(along, view.right);
    const real slope_y = -a * dot3(along, view.up);
    // The square of the half chord, in pixels, is room - (xx x² + 2 xy x y + yy y²).
    const real room = a * pixels * pixels;
    const real xx = a * dot3(sideways, view.right) - slope_x * slope_x;
    const real xy = -a * dot3(sideways, view.up) - slope_x * slope_y;
    const real yy = a * dot3(applied(shape, view.up), view.up) - slope_y * slope_y;
    const real extent = room / (xx * yy - xy * xy);
    const real wide = square_root(extent * yy);
    const real tall = square_root(extent * xx);
    const int left = whole_within(at.x - wide + 1, 0, view.width);
    const int right = whole_within(at.x + wide, -1, view.width - 1);
    const int top = whole_within(at.y - tall + 1, 0, view.height);
    const int bottom = whole_within(at.y + tall, -1, view.height - 1);

    const uint column_bits = (splatting.lane_bits + 1) / 2;
    const int lane = (int)(item & ((1U << splatting.lane_bits) - 1));
    const int columns = 1 << column_bits;
    const int rows = 1 << (splatting.lane_bits - column_bits);
    const real metres = lesser(1 / zoom, radius / LEAST_SPHERE_PIXELS);
    for (int y = top + (lane >> column_bits); y <= bottom; y += rows) {
        const real dy = (real)y - at.y;
        const real row_room = room - yy * dy * dy;
        for (int x = left + (lane & (columns - 1)); x <= right; x += columns) {
            const real dx = (real)x - at.x;
            const real chord = row_room - dx * (xx * dx + 2 * xy * dy);
            if (chord <= 0) continue;
            const real rise = slope_x * dx + slope_y * dy + square_root(chord);
            claim_pixel(splatting, y * view.width + x, greater(at.z - rise * metres, view.nearest),
                        mark, owner, depths, owners);
        }
    }
}

KERNEL void splat_spheres(Work work, View view, Splatting splatting, GLOBAL const Vec4* places,
                          GLOBAL const Tag* tags, GLOBAL const Material* materials,
                          GLOBAL uint* depths, GLOBAL uint* owners) {
    const Quadric ball = {1, 1, 1, 0, 0, 0};
    FOR_EACH(item) {
        const uint i = item >> splatting.lane_bits;
        const Tag tag = tags[i];
        if (tag.object == NOTHING || tag.mass == 0) continue;
        const real radius = materials[tag.object].sphere_radius;
        const Vec3 centre = xyz(places[i]);
        if (radius <= 0 || beyond_clip(view.clip, centre) > 0) continue;
        splat_ellipsoid(view, splatting, item, centre, radius, ball, 0, i + 1, depths, owners);
    }
}

// Keeps the part of a segment where a linear function, given at its ends, is not above zero.
KERNEL_FUNCTION bool trim(Vec3* a, Vec3* b, real at_a, real at_b) {
    if (at_a > 0 && at_b > 0) return false;
    if (at_a > 0) {
        *a = blend3(*a, *b, at_a / (at_a - at_b));
    } else if (at_b > 0) {
        *b = blend3(*b, *a, at_b / (at_b - at_a));
    }
    return true;
}

// A rod is walked along the screen's axis on which it is longer.
KERNEL void splat_rods(Work work, View view, Splatting splatting, uint first,
                       GLOBAL const Rod* rods, GLOBAL const Vec4* places, GLOBAL const Tag* tags,
                       GLOBAL const Material* materials, GLOBAL uint* depths, GLOBAL uint* owners) {
    FOR_EACH(item) {
        const uint i = first + (item >> splatting.lane_bits);
        const Rod rod = rods[i];
        const real radius = radius_of(rod, tags, materials);
        if (radius == 0) continue;
        Vec3 a = xyz(places[rod.a]);
        Vec3 b = xyz(places[rod.b]);
        if (!trim(&a, &b, beyond_clip(view.clip, a), beyond_clip(view.clip, b))) continue;
        a = seen_from(view, a);
        b = seen_from(view, b);
        const real nearest = view.nearest + 8 * radius;
        if (!trim(&a, &b, nearest - a.z, nearest - b.z)) continue;
        a = on_screen(view, a);
        b = on_screen(view, b);
        const bool upright = magnitude(b.y - a.y) > magnitude(b.x - a.x);
        if (upright) {
            a = vec3(a.y, a.x, a.z);
            b = vec3(b.y, b.x, b.z);
        }
        const int long_side = upright ? view.height : view.width;
        const int short_side = upright ? view.width : view.height;
        const real zoom_a = pixels_per_metre(view, a.z);
        const real zoom_b = pixels_per_metre(view, b.z);
        const real widest = greater(radius * greater(zoom_a, zoom_b), LEAST_ROD_PIXELS);
        const real dx = b.x - a.x;
        const real dy = b.y - a.y;
        const real inverse_square = 1 / greater(dx * dx + dy * dy, 1e-12F);
        const real slope = dx * dy / greater(dx * dx, 1e-12F);
        const real band = widest * square_root(1 + slope * slope);

        const int lanes = 1 << splatting.lane_bits;
        const int last = whole_within(greater(a.x, b.x) + widest, -1, long_side - 1);
        int x = whole_within(lesser(a.x, b.x) - widest + 1, 0, long_side);
        for (x += (int)item & (lanes - 1); x <= last; x += lanes) {
            const real from_x = (real)x - a.x;
            const real middle = a.y + slope * from_x;
            const int end = whole_within(middle + band, -1, short_side - 1);
            for (int y = whole_within(middle - band + 1, 0, short_side); y <= end; ++y) {
                const real from_y = (real)y - a.y;
                const real share = saturate((from_x * dx + from_y * dy) * inverse_square);
                const real zoom = blend(zoom_a, zoom_b, share);
                const real pixels = greater(radius * zoom, LEAST_ROD_PIXELS);
                const real off_x = from_x - share * dx;
                const real off_y = from_y - share * dy;
                const real chord = pixels * pixels - off_x * off_x - off_y * off_y;
                if (chord <= 0) continue;
                const real depth =
                    blend(a.z, b.z, share * zoom_b / zoom) - square_root(chord) / zoom;
                claim_pixel(splatting, upright ? x * view.width + y : y * view.width + x,
                            greater(depth, view.nearest), 0, ROD_OWNER + i, depths, owners);
            }
        }
    }
}
