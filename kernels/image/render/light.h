// The light of a studio, and how much of it reaches a patch of surface.

// What holds for a whole picture. Colours are linear.
typedef struct {
    Vec3 background;
    Vec3 sun, lamp;    // towards the main light, and towards one behind the scene for glints
    Vec3 liquid;       // what white becomes through `clarity` of it
    real clarity;      // m
    real spacing;      // m
    real slack;        // m by which a ray starts clear of a surface
    real tile;         // m between the lines on a container
    real ground;       // the height of a floor that shows only by its shadows
    real shade_reach;  // m within which things shade one another
    real largest_sphere;
    Vec3 grid_corner, inverse_cell;  // of the simulation's grid; the second is 0 to hide it
    Scale field, strain;
    int traced;  // whether rays find shadows and occlusion
    int tinted, opaque_liquid;
    int sample, samples;
} Studio;

// Everything that rays can meet.
typedef struct {
    GLOBAL const Node* nodes;
    GLOBAL const Plate* plates;
    GLOBAL const uint* starts;
    GLOBAL const Vec4* balls;
} Obstacles;

typedef struct {
    Vec3 point, normal, colour;
    real gloss;
    uint owner;  // one more than the index of its nearest point
} Patch;

// The shares of the sun and of the sky that reach a patch.
typedef struct {
    Vec3 sun;
    real sky;
} Exposure;

KERNEL_FUNCTION Vec3 absorbed(Vec3 tint, real lengths) {
    return vec3(exponential(lengths * logarithm(greater(tint.x, 0.004F))),
                exponential(lengths * logarithm(greater(tint.y, 0.004F))),
                exponential(lengths * logarithm(greater(tint.z, 0.004F))));
}

// Schlick's approximation, for water.
KERNEL_FUNCTION real reflectance(real cosine) {
    const real grazing = 1 - saturate(cosine);
    return 0.02F + 0.98F * grazing * grazing * grazing * grazing * grazing;
}

// What a mirror shows of the studio itself.
KERNEL_FUNCTION Vec3 surroundings(Studio studio, Vec3 direction, real sun) {
    const Vec3 sky =
        blend3(studio.background, vec3(0.9F, 2, 2.8F), ease(0.15F, 0.95F, direction.z));
    const real lamp = 1 + 70 * (1 - dot3(direction, studio.lamp));
    return plus(sky, all3(45 * sun * ease(0.96F, 0.995F, dot3(direction, studio.sun)) +
                          30 / (lamp * lamp)));
}

// Three numbers from 0 to 1 that are spread evenly over the samples and over neighbouring pixels,
// by steps of the roots of x⁴ = x + 1 and x³ = x + 1 in 32-bit fractions.
KERNEL_FUNCTION Vec3 dice_for(uint x, uint y, uint sample) {
    const uint a = x * 0xc13fa9a9U + y * 0x91e10da5U + sample * 0xd1b54a32U;
    const uint b = x * 0x91e10da5U - y * 0xc13fa9a9U + sample * 0xabc98388U;
    const uint c = x * 0x9e3779b9U + y * 0x6a09e667U + sample * 0x8cb92ba7U;
    return scale(vec3((real)(a >> 8), (real)(b >> 8), (real)(c >> 8)), 1.0F / 16777216);
}

// `dice` gives the point of a sphere that the sun's ray and the sky's ray both lean towards.
KERNEL_FUNCTION Exposure exposure_of(Studio studio, Cells cells, Vec4 clip, Obstacles obstacles,
                                     Patch patch, real clearance, Vec3 dice) {
    const real height = 2 * dice.x - 1;
    const real ring = square_root(greater(1 - height * height, 0.0F));
    const Vec3 lean =
        vec3(ring * cosine_of(6.2831853F * dice.y), ring * sine_of(6.2831853F * dice.y), height);
    Exposure exposure = {all3(0), 0};
    for (int skyward = 0; skyward < 2; ++skyward) {
        const Ray ray = {plus_scaled(patch.point, patch.normal, clearance),
                         unit(skyward ? plus_scaled(patch.normal, lean, 0.999F)
                                      : plus_scaled(studio.sun, lean, 0.09F))};
        if (dot3(ray.direction, patch.normal) <= 0) continue;
        // A reach that varies lets occlusion fade with distance.
        const real reach = skyward ? studio.shade_reach * (0.1F + dice.z) : FAR_AWAY;
        if (trace(obstacles.nodes, obstacles.plates, clip, ray, reach, true).triangle != NOTHING)
            continue;
        real wet = 0;
        if (cells.spheres || (cells.liquid && !skyward)) {
            wet = cross_grid(cells, obstacles.starts, obstacles.balls, ray, reach,
                             studio.largest_sphere, minus(dice, all3(0.5F)));
        }
        if (wet == FAR_AWAY) continue;
        if (skyward) {
            exposure.sky = 1;
        } else if (studio.opaque_liquid) {
            exposure.sun = all3(exponential(-wet / studio.spacing));
        } else {
            // Its surface turns some light aside, however thin it is.
            exposure.sun = scale(absorbed(studio.liquid, 0.5F * wet / studio.clarity),
                                 0.65F + 0.35F * exponential(-wet / studio.spacing));
        }
    }
    return exposure;
}

// It is near 1 on what faces the camera or the sun, so that colours can be read against the bar.
KERNEL_FUNCTION Vec3 light_on(Studio studio, Vec3 normal, Vec3 sight, Exposure exposure) {
    const real sky = (0.34F + 0.1F * normal.z + 0.2F * magnitude(dot3(normal, sight))) *
                     blend(0.3F, 1, exposure.sky);
    const real sun = 0.62F * greater(dot3(normal, studio.sun), 0.0F);
    return plus_scaled(scale(vec3(0.94F, 1, 1.08F), sky),
                       times(exposure.sun, vec3(1.05F, 1, 0.92F)), sun);
}

KERNEL_FUNCTION Vec3 mirrored(Vec3 sight, Vec3 normal) {
    return plus_scaled(sight, normal, -2 * dot3(sight, normal));
}

KERNEL_FUNCTION Vec3 lit(Studio studio, Patch patch, Vec3 sight, Exposure exposure) {
    const Vec3 matt = times(patch.colour, light_on(studio, patch.normal, sight, exposure));
    real shine = greater(dot3(mirrored(sight, patch.normal), studio.sun), 0.0F);
    for (int k = 0; k < 5; ++k) shine *= shine;
    const real rim = reflectance(-dot3(sight, patch.normal)) * exposure.sky;
    return plus_scaled(matt, plus_scaled(all3(0.25F * rim), exposure.sun, 0.4F * shine),
                       patch.gloss);
}
