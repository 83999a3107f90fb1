// Finds the colour of each pixel, from the splatted images and from rays.

// What gives surfaces their colours.
typedef struct {
    GLOBAL const Vec4* places;
    GLOBAL const Tag* tags;
    GLOBAL const real* values;
    GLOBAL const Material* materials;
    GLOBAL const real* colours;
} Paint;

// What a pixel shows, for picking.
typedef struct {
    uint owner;  // one more than a point's index; 0 for the background, and NOTHING for liquid
    real depth;
} Seen;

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
        patch.colour = scale(patch.colour, 1 - 0.4F * line);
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

// Snell's law, from air into water.
KERNEL_FUNCTION Vec3 refracted(Vec3 sight, Vec3 normal) {
    const Vec3 along = scale(across(sight, normal), 1 / 1.333F);
    return plus_scaled(along, normal, -square_root(1 - dot3(along, along)));
}

// Highlights bend towards white, and what is darker stays as it is.
KERNEL_FUNCTION real shoulder(real light) {
    const real excess = greater(light - 0.85F, 0.0F);
    return greater(light, 0.0F) - excess + 0.15F * excess / (0.15F + excess);
}

// A pixel's ray has up to four legs.
#define FROM_EYE 0
#define REFLECTED 1
#define IN_LIQUID 2
#define PAST_LIQUID 3

// Adds one sample to the picture, in linear light.
KERNEL void shade_pixels(Work work, View view, Studio studio, Cells cells, Film film,
                         GLOBAL const Node* nodes, GLOBAL const Plate* plates,
                         GLOBAL const Triangle* triangles, GLOBAL const Vec4* normals,
                         GLOBAL const Vec4* rests, GLOBAL const uint* starts,
                         GLOBAL const Vec4* balls, GLOBAL const Vec4* places,
                         GLOBAL const Tag* tags, GLOBAL const real* values,
                         GLOBAL const Material* materials, GLOBAL const real* colours,
                         GLOBAL const Rod* rods, GLOBAL const uint* splat_depths,
                         GLOBAL const uint* splat_owners, GLOBAL const uint* liquid_depths,
                         GLOBAL const real* thicknesses, GLOBAL const real* tints,
                         GLOBAL real* picture, GLOBAL Seen* seen) {
    const Obstacles obstacles = {nodes, plates, starts, balls};
    const Paint paint = {places, tags, values, materials, colours};
    FOR_EACH(pixel) {
        const int y = (int)pixel / view.width;
        const int x = (int)pixel - y * view.width;
        const Ray eye = ray_through(view, (real)x, (real)y);
        const real stretch = length3(eye.direction);
        const Vec3 sight = scale(eye.direction, 1 / stretch);
        const uint owner = splat_owners[pixel];
        const real to_splat = stretch * (owner != 0 ? depth_of_key(splat_depths[pixel]) : FAR_AWAY);
        const real to_liquid = stretch * depth_of_key(cells.liquid ? liquid_depths[pixel] : 0);
        const Vec3 backdrop = scale(studio.background, 1);

        Ray ray = {eye.origin, sight};
        real reach = lesser(to_splat, to_liquid);
        Vec3 total = all3(0);
        Vec3 share = all3(1);  // of what this leg sees
        Patch liquid = {all3(0), all3(0), all3(0), 0, 0};
        Vec3 liquid_light = all3(0);
        real thickness = 0;
        real clear = 0;  // the share of light that goes through the surface
        real sunlit = 1;
        for (int leg = FROM_EYE;; ++leg) {
            const Hit hit = trace(nodes, plates, view.clip, ray, reach, false);
            const bool wet = leg == FROM_EYE && hit.triangle == NOTHING && to_liquid < to_splat;
            const bool splat = owner != 0 && leg != REFLECTED &&
                               (leg != IN_LIQUID || to_splat - to_liquid <= thickness);
            const bool ground = studio.traced && leg == FROM_EYE && ray.direction.z < -0.01F &&
                                studio.ground > -FAR_AWAY && ray.origin.z > studio.ground;
            const bool found = hit.triangle != NOTHING || wet || splat;
            Patch patch = {all3(0), vec3(0, 0, 1), all3(0), 0, 0};
            real clearance = studio.slack;
            if (hit.triangle != NOTHING) {
                patch = patch_of_triangle(view, studio, paint, triangles[hit.triangle],
                                          plates[hit.triangle], normals, rests, ray, hit);
            } else if (wet) {
                patch.point = point_on(ray, to_liquid);
                patch.normal = liquid_normal(view, liquid_depths, x, y, eye);
                patch.owner = NOTHING;
                clearance = 2 * studio.spacing;
            } else if (splat) {
                patch =
                    patch_of_splat(studio, paint, rods, owner, point_on(eye, to_splat / stretch));
            } else if (ground) {
                patch.point = point_on(ray, (studio.ground - ray.origin.z) / ray.direction.z);
            }
            if (leg == FROM_EYE && studio.sample == studio.samples - 1) {
                const Seen first = {patch.owner, hit.distance / stretch};
                seen[pixel] = first;
            }

            Exposure exposure = {all3(1), 1};
            if (studio.traced && leg != REFLECTED && (found || ground)) {
                exposure = exposure_of(studio, cells, view.clip, obstacles, patch, clearance,
                                       dice_for((uint)x, (uint)y, (uint)studio.sample));
            }
            if (wet) {
                const Grain grain = grain_at(film, (real)x, (real)y);
                const Vec3 layer = read_film(film, grain, thicknesses);
                liquid = patch;
                liquid.colour = studio.liquid;
                if (studio.tinted && layer.y > 1e-6F)
                    liquid.colour = scale(read_film(film, grain, tints), 1 / layer.y);
                liquid.colour = chequered(studio, liquid.colour, patch.point);
                liquid_light = light_on(studio, patch.normal, sight, exposure);
                thickness = layer.x * studio.spacing;
                sunlit = exposure.sun.z;
                const real mirror =
                    reflectance(-dot3(sight, patch.normal)) * (studio.opaque_liquid ? 0.4F : 1);
                const real spray = 0.75F * saturate(layer.z / greater(layer.y, 1e-6F));
                clear = studio.opaque_liquid ? 0 : (1 - mirror) * (1 - spray);
                total = times(liquid_light, studio.opaque_liquid
                                                ? scale(liquid.colour, 1 - mirror)
                                                : scale(blend3(all3(1), liquid.colour, 0.15F),
                                                        (1 - mirror) * spray));
                share = all3(mirror);
                ray.origin = patch.point;
                ray.direction = mirrored(sight, patch.normal);
                reach = FAR_AWAY;
                continue;
            }

            if (leg == IN_LIQUID) {
                // Beer and Lambert's law, and a little light that is scattered back on the way.
                const real lengths = hit.distance / studio.clarity;
                const real haze = 1 - exponential(-0.35F * lengths);
                total = plus_scaled(total, times(liquid_light, times(liquid.colour, liquid.colour)),
                                    0.45F * clear * haze);
                share = scale(absorbed(liquid.colour, lengths), clear * (1 - haze));
                if (!found) {
                    // The far side is unknown, and is taken to undo most of the bend.
                    ray.origin = point_on(ray, reach);
                    ray.direction = unit(blend3(sight, ray.direction, 0.3F));
                    reach = to_splat - to_liquid - thickness;
                    continue;
                }
            }
            Vec3 light =
                scale(backdrop, (0.45F + 0.55F * exposure.sky) * (0.65F + 0.35F * exposure.sun.y));
            if (found) {
                light = lit(studio, patch, ray.direction, exposure);
            } else if (leg == REFLECTED) {
                light = surroundings(studio, ray.direction, sunlit);
            }
            total = plus(total, times(share, light));
            if (leg != REFLECTED || clear == 0) break;
            ray.direction = refracted(sight, liquid.normal);
            reach = lesser(thickness, to_splat - to_liquid);
        }

        GLOBAL real* sum = picture + 3 * pixel;
        const real weight = 1 / (real)studio.samples;
        sum[0] = (studio.sample > 0 ? sum[0] : 0) + weight * shoulder(total.x);
        sum[1] = (studio.sample > 0 ? sum[1] : 0) + weight * shoulder(total.y);
        sum[2] = (studio.sample > 0 ? sum[2] : 0) + weight * shoulder(total.z);
    }
}

// Rounds sRGB to 8 bits. The legend, in premultiplied RGBA, lies over the pixels from `first`.
KERNEL void finish_picture(Work work, uint channels, uint first, GLOBAL const real* picture,
                           GLOBAL const uint* legend, GLOBAL uchar* bytes) {
    FOR_EACH(pixel) {
        const uint ink = pixel >= first ? legend[pixel - first] : 0;
        const real through = (real)(255 - (ink >> 24));
        for (uint k = 0; k < 3; ++k) {
            const real level =
                saturate(picture[3 * pixel + k]) * through + (real)(ink >> 8 * k & 255);
            bytes[channels * pixel + k] = (uchar)lesser(level + 0.5F, 255.0F);
        }
        if (channels == 4) bytes[4 * pixel + 3] = 255;
    }
}
