// The place, normal and colour of what a ray or a splat has found.

// What gives surfaces their colours.
typedef struct {
    GLOBAL const Vec4* places;
    GLOBAL const Tag* tags;
    GLOBAL const real* values;
    GLOBAL const Material* materials;
    GLOBAL const real* colours;
} Paint;

// Every other cell of the simulation's grid is darker.
KERNEL_FUNCTION Vec3 chequered(Studio studio, Vec3 colour, Vec3 point) {
    const Vec3 at = times(minus(point, studio.grid_corner), studio.inverse_cell);
    const real sum = round_down(at.x) + round_down(at.y) + round_down(at.z);
    return scale(colour, 1 - 1.1F * fraction_of(sum / 2));
}

// How much of a pixel this wide, in tiles, the lines across one axis cover.
KERNEL_FUNCTION real ruling(real tiles, real facing, real pixel) {
    const real gap = magnitude(tiles - round_nearest(tiles));
    const real width = greater(pixel, 0.024F);
    return magnitude(facing) > 0.9F ? 0
                                    : saturate((width / 2 - gap) / pixel + 0.5F) * 0.024F / width;
}

KERNEL_FUNCTION Vec3 at_hit(Hit hit, Vec3 a, Vec3 b, Vec3 c) {
    return plus_scaled(blend3(a, b, hit.u), minus(c, a), hit.v);
}

// `rests` are where the corners started, so that a container's lines move with it.
KERNEL_FUNCTION Patch patch_of_triangle(View view, Studio studio, Paint paint, Triangle triangle,
                                        Plate plate, GLOBAL const Vec4* normals,
                                        GLOBAL const Vec4* rests, Ray ray, Hit hit) {
    const uint a = triangle.points[0];
    const uint b = triangle.points[1];
    const uint c = triangle.points[2];
    const Material material = paint.materials[paint.tags[a].object];
    const real side = dot3(cross3(xyz(plate.first), xyz(plate.second)), ray.direction) > 0 ? -1 : 1;
    Patch patch;
    patch.point = plus_scaled(plus_scaled(xyz(plate.corner), xyz(plate.first), hit.u),
                              xyz(plate.second), hit.v);
    patch.normal =
        scale(unit(at_hit(hit, xyz(normals[triangle.normals[0]]), xyz(normals[triangle.normals[1]]),
                          xyz(normals[triangle.normals[2]]))),
              side);
    patch.colour = material.colour;
    patch.gloss = material.gloss;
    patch.owner = 1 + (greater(hit.u, hit.v) < 1 - hit.u - hit.v ? a : (hit.u > hit.v ? b : c));
    if (material.by_field) {
        const Vec3 value =
            at_hit(hit, all3(paint.values[a]), all3(paint.values[b]), all3(paint.values[c]));
        patch.colour = colour_on(studio.field, paint.colours, value.x);
    }
    if (material.surface == FAR_SIDES && studio.inverse_cell.x == 0) {
        const Vec3 rest = xyz(rests[a]);
        const Vec3 facing = unit(cross3(minus(xyz(rests[b]), rest), minus(xyz(rests[c]), rest)));
        const Vec3 tiles = scale(at_hit(hit, rest, xyz(rests[b]), xyz(rests[c])), 1 / studio.tile);
        const real depth = greater(seen_from(view, patch.point).z, view.nearest);
        const real pixel = 1 / (studio.tile * pixels_per_metre(view, depth));
        const real line =
            greater(greater(ruling(tiles.x, facing.x, pixel), ruling(tiles.y, facing.y, pixel)),
                    ruling(tiles.z, facing.z, pixel));
        // Its sides fade towards the background, so that spray and glints stand out on them.
        const real floor_like = ease(0.2F, 0.95F, facing.z);
        const Vec3 plain =
            blend3(scale(studio.background, 0.9F), patch.colour, blend(0.07F, 1, floor_like));
        patch.colour = blend3(
            plain, blend3(scale(plain, 0.45F), patch.colour, 0.19F * (1 - floor_like)), line);
    }
    patch.colour =
        chequered(studio, patch.colour, plus_scaled(patch.point, patch.normal, studio.slack));
    return patch;
}

KERNEL_FUNCTION Patch patch_of_splat(Studio studio, Paint paint, GLOBAL const Rod* rods, uint owner,
                                     Vec3 point) {
    Patch patch = {point, all3(0), all3(0), 0.6F, owner};
    if (owner >= ROD_OWNER) {
        const Rod rod = rods[owner - ROD_OWNER];
        const Vec3 a = xyz(paint.places[rod.a]);
        const Vec3 b = xyz(paint.places[rod.b]);
        const Vec3 axis = minus(b, a);
        const real share =
            saturate(dot3(minus(point, a), axis) / greater(dot3(axis, axis), 1e-30F));
        patch.normal = unit(minus(point, blend3(a, b, share)));
        patch.colour = rod.rest_length >= 0
                           ? colour_on(studio.strain, paint.colours, strain_of(rod, a, b))
                           : scale(paint.materials[paint.tags[rod.a].object].colour, 0.8F);
        patch.owner = 1 + (share < 0.5F ? rod.a : rod.b);
        return patch;
    }
    const Material material = paint.materials[paint.tags[owner - 1].object];
    const Vec3 centre = xyz(paint.places[owner - 1]);
    const Vec3 colour = material.by_field
                            ? colour_on(studio.field, paint.colours, paint.values[owner - 1])
                            : material.colour;
    patch.normal = unit(minus(point, centre));
    patch.point = plus_scaled(centre, patch.normal, material.sphere_radius);
    patch.colour = chequered(studio, colour, centre);
    return patch;
}

// The change in depth from one pixel to the next. At an outline it is taken from one side.
KERNEL_FUNCTION real depth_slope(GLOBAL const uint* depths, int pixel, int away, int at, int size,
                                 real limit) {
    const real depth = depth_of_key(depths[pixel]);
    const real before = depth - depth_of_key(at > 0 ? depths[pixel - away] : 0);
    const real after = depth_of_key(at < size - 1 ? depths[pixel + away] : 0) - depth;
    const real gentler = magnitude(before) < magnitude(after) ? before : after;
    if (magnitude(gentler) > 8 * limit) return 0;
    return magnitude(after - before) < limit ? (before + after) / 2 : gentler;
}

KERNEL_FUNCTION Vec3 liquid_normal(View view, GLOBAL const uint* depths, int x, int y, Ray ray) {
    const int pixel = y * view.width + x;
    const real metres = 1 / pixels_per_metre(view, depth_of_key(depths[pixel]));
    const real rightwards = depth_slope(depths, pixel, 1, x, view.width, 3 * metres) / metres;
    const real downwards =
        depth_slope(depths, pixel, view.width, y, view.height, 3 * metres) / metres;
    return unit(cross3(plus_scaled(view.right, ray.direction, rightwards),
                       plus_scaled(view.up, ray.direction, -downwards)));
}
