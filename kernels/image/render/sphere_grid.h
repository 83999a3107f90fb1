// Spheres and liquid in the particle store's grid, and rays through it.
//
// The store sorts them as it does fluid. In place of a motion each has a ball: its centre, and its
// material's radius, which is negative for liquid. Its tag's id is the index of its point.

// The store's grid, in metres.
typedef struct {
    Vec3 corner, width, inverse_width;
    int x, y, z;          // cells
    real full;            // particles in a cell of liquid
    int spheres, liquid;  // whether it holds any
} Cells;

typedef struct {
    int x, y, z;
} Site;

KERNEL_FUNCTION Site site_of(Cells cells, Vec3 point) {
    const Vec3 at = times(minus(point, cells.corner), cells.inverse_width);
    const Site site = {whole_within(at.x, 0, cells.x - 1), whole_within(at.y, 0, cells.y - 1),
                       whole_within(at.z, 0, cells.z - 1)};
    return site;
}

KERNEL_FUNCTION int row_of(Cells cells, int y, int z) { return (z * cells.y + y) * cells.x; }

KERNEL void place_spheres(Work work, Cells cells, Vec4 clip, uint count, GLOBAL const Vec4* places,
                          GLOBAL const Tag* tags, GLOBAL const Material* materials,
                          GLOBAL uint* ball_cells, GLOBAL Vec4* balls, GLOBAL Tag* ball_tags) {
    FOR_EACH(i) {
        ball_cells[i] = NO_CELL;
        if (i >= count) continue;
        Tag tag = tags[i];
        if (tag.object == NOTHING || tag.mass == 0) continue;
        const Vec3 centre = xyz(places[i]);
        const real radius = materials[tag.object].sphere_radius;
        if (radius == 0 || beyond_clip(clip, centre) > 0) continue;
        const Site site = site_of(cells, centre);
        tag.id = i;
        ball_cells[i] = (uint)(row_of(cells, site.y, site.z) + site.x);
        balls[i] = vec4(centre, radius);
        ball_tags[i] = tag;
    }
}

// Finite, so that a ray in the plane of a box's face gives no NaN.
KERNEL_FUNCTION Vec3 reciprocal(Vec3 a) {
    return vec3(1 / (magnitude(a.x) > 1e-12F ? a.x : 1e-12F),
                1 / (magnitude(a.y) > 1e-12F ? a.y : 1e-12F),
                1 / (magnitude(a.z) > 1e-12F ? a.z : 1e-12F));
}

// Narrows a stretch of a ray to what is in a box. False if nothing is left.
KERNEL_FUNCTION bool cross_box(Vec3 origin, Vec3 inverse, Vec3 low, Vec3 high, real* from,
                               real* to) {
    const Vec3 a = times(minus(low, origin), inverse);
    const Vec3 b = times(minus(high, origin), inverse);
    const Vec3 entry = lesser3(a, b);
    const Vec3 leaving = greater3(a, b);
    *from = greater(greater(entry.x, entry.y), greater(entry.z, *from));
    *to = lesser(lesser(leaving.x, leaving.y), lesser(leaving.z, *to));
    return *from <= *to;
}

// Whether a ray meets a sphere whose centre is in a block of cells.
KERNEL_FUNCTION bool meets_sphere(Cells cells, GLOBAL const uint* starts, GLOBAL const Vec4* balls,
                                  Ray ray, Site low, Site high) {
    for (int z = low.z; z <= high.z; ++z) {
        for (int y = low.y; y <= high.y; ++y) {
            const int row = row_of(cells, y, z);
            const uint end = starts[row + high.x + 1];
            for (uint k = starts[row + low.x]; k < end; ++k) {
                const Vec4 ball = balls[k];
                const Vec3 offset = minus(xyz(ball), ray.origin);
                const Vec3 miss = across(offset, ray.direction);
                if (dot3(miss, miss) < ball.w * magnitude(ball.w) &&
                    dot3(offset, ray.direction) > 0)
                    return true;
            }
        }
    }
    return false;
}

// The metres of liquid on a ray, or FAR_AWAY if a sphere stops it. It goes a cell's width at a
// time. Liquid is read from the counts of cells, at an offset that differs between samples, so that
// their mean shows no cells.
KERNEL_FUNCTION real cross_grid(Cells cells, GLOBAL const uint* starts, GLOBAL const Vec4* balls,
                                Ray ray, real reach, real largest_radius, Vec3 offset) {
    const Vec3 size = times(cells.width, vec3((real)cells.x, (real)cells.y, (real)cells.z));
    real from = 0;
    if (!cross_box(ray.origin, reciprocal(ray.direction), cells.corner, plus(cells.corner, size),
                   &from, &reach))
        return 0;
    const real stride = cells.width.z;
    const int strides = whole_within((reach - from) / stride + 1, 1, 1 << 16);
    const Vec3 shift = plus_scaled(times(offset, cells.width), ray.direction, stride / 2);
    uint wet = 0;
    for (int k = 0; k < strides; ++k) {
        const Vec3 a = point_on(ray, from + (real)k * stride);
        if (cells.spheres) {
            const Vec3 b = plus_scaled(a, ray.direction, stride);
            if (meets_sphere(cells, starts, balls, ray,
                             site_of(cells, minus(lesser3(a, b), all3(largest_radius))),
                             site_of(cells, plus(greater3(a, b), all3(largest_radius)))))
                return FAR_AWAY;
        }
        if (cells.liquid) {
            const Site site = site_of(cells, plus(a, shift));
            const int cell = row_of(cells, site.y, site.z) + site.x;
            wet += starts[cell + 1] - starts[cell];
        }
    }
    return (real)wet * stride / cells.full;
}
