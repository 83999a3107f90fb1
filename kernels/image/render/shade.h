// Finds the colour of each pixel, from the splatted images and from rays.

// What a pixel shows, for picking.
typedef struct {
    uint owner;  // one more than a point's index; 0 for the background, and NOTHING for liquid
    real depth;
} Seen;

// Snell's law, from air into water.
KERNEL_FUNCTION Vec3 refracted(Vec3 sight, Vec3 normal) {
    const Vec3 along = scale(across(sight, normal), 1 / 1.333F);
    return plus_scaled(along, normal, -square_root(1 - dot3(along, along)));
}

// The liquid at a pixel.
typedef struct {
    Vec3 normal, tint;
    Vec3 own_light;      // that its surface scatters: spray, or the colour of a field
    Vec3 glow;           // that its depths scatter
    real thickness;      // m
    real mirror, clear;  // the shares of light that the surface reflects and lets through
    real sunlit;
} Wetness;

KERNEL_FUNCTION Wetness liquid_at(Studio studio, Film film, GLOBAL const real* thicknesses,
                                  GLOBAL const real* tints, int x, int y, uint mark, Patch patch,
                                  Vec3 sight, Exposure exposure) {
    const Grain grain = grain_at(film, (real)x, (real)y);
    const Vec3 layer = read_film(film, grain, thicknesses);
    // Light wanders through clear liquid and spray, and so fills their shadows.
    const Vec3 light = blend3(light_on(studio, patch.normal, sight, exposure), all3(1),
                              studio.opaque_liquid ? 0 : 0.35F);
    Vec3 tint = studio.liquid;
    if (studio.tinted && layer.y > 1e-6F) tint = scale(read_film(film, grain, tints), 1 / layer.y);
    tint = chequered(studio, tint, patch.point);
    const real mirror = reflectance(-dot3(sight, patch.normal)) * (studio.opaque_liquid ? 0.3F : 1);
    // The film is blurred, so the mark of the drop in front keeps spray off what is behind it.
    const real spray = (real)mark / MOST_MARK * (1 - exponential(-7 * layer.z));
    const real opacity = studio.opaque_liquid ? 1 : 0.85F * spray;
    const Vec3 colour = blend3(all3(1), tint, studio.opaque_liquid ? 1 : 0.25F);
    const Wetness liquid = {patch.normal,
                            tint,
                            scale(times(light, colour), (1 - mirror) * opacity),
                            scale(times(light, times(tint, tint)), 0.85F),
                            layer.x * studio.spacing,
                            mirror,
                            (1 - mirror) * (1 - opacity),
                            exposure.sun.z};
    return liquid;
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

// In lengths of clarity. Even a film is tinted this much, so that a waterline shows.
#define LEAST_TINT 0.25F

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
                         GLOBAL const uint* rough_depths, GLOBAL const real* thicknesses,
                         GLOBAL const real* tints, GLOBAL real* picture, GLOBAL Seen* seen) {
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

        Ray ray = {eye.origin, sight};
        real reach = lesser(to_splat, to_liquid);
        Vec3 total = all3(0);
        Vec3 share = all3(1);  // of what this leg sees
        Wetness liquid = {all3(0), all3(0), all3(0), all3(0), 0, 0, 0, 0};
        for (int leg = FROM_EYE;; ++leg) {
            Hit hit = trace(nodes, plates, view.clip, ray, reach, false);
            // A container's sides would shut the studio's lights out of every reflection.
            if (leg == REFLECTED && hit.triangle != NOTHING && ray.direction.z > 0 &&
                materials[tags[triangles[hit.triangle].points[0]].object].surface == FAR_SIDES)
                hit.triangle = NOTHING;
            const bool wet = leg == FROM_EYE && hit.triangle == NOTHING && to_liquid < to_splat;
            const bool splat = owner != 0 && leg != REFLECTED &&
                               (leg != IN_LIQUID || to_splat - to_liquid <= liquid.thickness);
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
                liquid = liquid_at(studio, film, thicknesses, tints, x, y,
                                   rough_depths[pixel] & MOST_MARK, patch, sight, exposure);
                total = liquid.own_light;
                share = all3(liquid.mirror);
                ray.origin = patch.point;
                ray.direction = mirrored(sight, patch.normal);
                reach = FAR_AWAY;
                continue;
            }
            if (leg == IN_LIQUID) {
                // Beer and Lambert's law, and a little light that is scattered back on the way.
                const real lengths = LEAST_TINT + hit.distance / studio.clarity;
                const real unscattered = 0.84F * exponential(-0.17F * lengths);
                total = plus_scaled(total, liquid.glow, liquid.clear * (1 - unscattered));
                share = scale(absorbed(liquid.tint, lengths), liquid.clear * unscattered);
                if (!found) {
                    // The far side is unknown. Some of the bend is kept, as it is past a lens.
                    ray.origin = point_on(ray, reach);
                    ray.direction = unit(blend3(sight, ray.direction, 0.7F));
                    reach = to_splat - to_liquid - liquid.thickness;
                    continue;
                }
            }
            Vec3 light = scale(studio.background,
                               (0.45F + 0.55F * exposure.sky) * (0.65F + 0.35F * exposure.sun.y));
            if (found) {
                light = lit(studio, patch, ray.direction, exposure);
            } else if (leg == REFLECTED) {
                light = surroundings(studio, ray.direction, liquid.sunlit);
            }
            total = plus(total, times(share, light));
            if (leg == REFLECTED && liquid.clear > 0) {
                ray.direction = refracted(sight, liquid.normal);
                reach = lesser(liquid.thickness, to_splat - to_liquid);
                continue;
            }
            // The background keeps the very colour that was asked for.
            if (found || leg != FROM_EYE)
                total = vec3(shoulder(total.x), shoulder(total.y), shoulder(total.z));
            break;
        }

        GLOBAL real* sum = picture + 3 * pixel;
        const real weight = 1 / (real)studio.samples;
        sum[0] = (studio.sample > 0 ? sum[0] : 0) + weight * total.x;
        sum[1] = (studio.sample > 0 ? sum[1] : 0) + weight * total.y;
        sum[2] = (studio.sample > 0 ? sum[2] : 0) + weight * total.z;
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
