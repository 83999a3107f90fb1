// Surface tension, as a pressure of tension × curvature from the side where neighbours are missing.
// Normals and curvatures are each smoothed once: from raw ones, disorder in the surface feeds
// itself. docs/coupling-methods.md has the equations.

// Slopes of the kernel. `alike` counts what has the particle's own tension, and `pull` weighs each
// neighbour by its tension.
typedef struct {
    Vec3 alike;
    Vec3 pull;
} Colour;

// A wall counts as having the particle's own tension.
KERNEL_FUNCTION void add_colour(Colour* sum, Vec3 offset, real volume, real own,
                                real between_them) {
    const real slope = volume * cube(separation_of(offset).falloff);
    sum->alike = plus_scaled(sum->alike, offset, between_them == 0 ? slope : 0);
    sum->pull = plus_scaled(sum->pull, offset, slope * (own - between_them / 2));
}

// Adds the colour by one layer: the fluid itself, or walls. The w of `inward` is the tension.
#define SPH_COLOUR_PARAMETERS                                                                    \
    Work work, Grid grid, GLOBAL const Fluid *fluids, GLOBAL const real *tensions,               \
        GLOBAL const uint *starts, GLOBAL const uint *cells, GLOBAL const Position *positions,   \
        GLOBAL const Vec4 *motions, GLOBAL const Tag *tags, int walls, GLOBAL const uchar *near, \
        GLOBAL const uint *layer_starts, GLOBAL const uint *layer_keys FOR_TWINS,                \
        GLOBAL const uint *layer_cells FOR_TWINS, GLOBAL const Position *layer_positions,        \
        GLOBAL Vec4 *inward, GLOBAL Vec4 *pulls

KERNEL void sph_colour(SPH_COLOUR_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || (walls && !near[cells[i]])) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const real own = tensions[tags[i].object];
        Colour sum = {xyz(inward[i]), xyz(pulls[i])};
        FOR_EACH_NEAR(span, grid, layer_starts, layer_keys, locus) {
            const uint j = span.begin;
            const real volume = walls ? layer_positions[j].w
                                      : volume_of(fluids[tags[j].object], tags[j], motions[j].w);
            add_colour(&sum, offset_to(span.centre, layer_positions[j]), volume, own,
                       walls ? 0 : magnitude(tensions[tags[j].object] - own));
        }
        inward[i] = vec4(sum.alike, own);
        pulls[i] = vec4(sum.pull, 0);
    }
}

#define SPH_SURFACE_PARAMETERS                                                          \
    Work work, Grid grid, GLOBAL const uint *starts, GLOBAL const uint *keys FOR_TWINS, \
        GLOBAL const uint *cells, GLOBAL const Position *positions, GLOBAL const Vec4 *inward

// How exposed a particle is: not above 0 under the surface, where the rest is not needed.
// `steepness` turns a sum of slopes into the gradient of colour times h.
KERNEL_FUNCTION real exposure_of(Vec4 inward, real steepness) {
    return steepness * square_root(dot3(xyz(inward), xyz(inward))) - REAL(0.02);
}

KERNEL_FUNCTION Vec3 add_normal(Vec3 sum, Vec3 offset, real tension, Vec4 inward) {
    return plus_scaled(sum, xyz(inward), inward.w == tension ? -separation_of(offset).falloff : 0);
}

// A normal's w is its particle's exposure, or 0.
#define SPH_NORMALS_PARAMETERS SPH_SURFACE_PARAMETERS, real steepness, GLOBAL Vec4 *normals

KERNEL void sph_normals(SPH_NORMALS_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count]) continue;
        const Vec4 own = inward[i];
        const real exposure = exposure_of(own, steepness);
        normals[i] = zero4();
        if (exposure <= 0) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        Vec3 sum = vec3(0, 0, 0);
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            sum = add_normal(sum, offset_to(span.centre, positions[span.begin]), own.w,
                             inward[span.begin]);
        }
        normals[i] = vec4(unit(scale(sum, steepness)), exposure);
    }
}

// A weighted mean under way.
typedef struct {
    real sum;
    real weights;
} Mean;

// The least-squares rate at which the normal turns along the surface, per tick.
KERNEL_FUNCTION void add_turning(Mean* turning, Vec3 offset, Vec3 own, Vec4 other) {
    const Vec3 along = across(offset, unit(plus(own, xyz(other))));
    const real weight =
        separation_of(offset).falloff * other.w * saturate(1 + 2 * dot3(own, xyz(other)));
    turning->sum += weight * dot3(minus(xyz(other), own), along);
    turning->weights += weight * dot3(along, along);
}

KERNEL_FUNCTION real turning_of(Mean turning, real spacing) {
    return turning.sum / (turning.weights + REAL(0.01) * spacing * spacing);
}

#define SPH_TURNING_PARAMETERS \
    SPH_SURFACE_PARAMETERS, real spacing, GLOBAL const Vec4 *normals, GLOBAL real *turnings

KERNEL void sph_turning(SPH_TURNING_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || normals[i].w == 0) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        const Vec3 own = xyz(normals[i]);
        Mean turning = {0, 0};
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const Vec4 other = normals[span.begin];
            if (other.w == 0 || inward[span.begin].w != inward[i].w) continue;
            add_turning(&turning, offset_to(span.centre, positions[span.begin]), own, other);
        }
        turnings[i] = turning_of(turning, spacing);
    }
}

KERNEL_FUNCTION void add_to_mean(Mean* mean, Vec3 offset, real exposure, real value) {
    const real weight = separation_of(offset).falloff * exposure;
    mean->sum += weight * value;
    mean->weights += weight;
}

// `push` turns a turning times a pull into newtons.
KERNEL_FUNCTION Vec4 tension_force(real push, Mean turning, Vec4 normal, Vec4 pull, real volume) {
    const real size = push * (turning.sum / turning.weights) * dot3(xyz(pull), xyz(normal)) *
                      saturate(normal.w / REAL(0.04)) * volume;
    return vec4(scale(xyz(normal), size), 0);
}

#define SPH_TENSION_PARAMETERS                                                                 \
    SPH_SURFACE_PARAMETERS, real push, GLOBAL const Fluid *fluids, GLOBAL const Vec4 *motions, \
        GLOBAL const Tag *tags, GLOBAL const Vec4 *normals, GLOBAL const real *turnings,       \
        GLOBAL const Vec4 *pulls, GLOBAL Vec4 *forces

KERNEL void sph_tension(SPH_TENSION_PARAMETERS) {
    FOR_EACH(i) {
        if (i >= starts[grid.cell_count] || normals[i].w == 0) continue;
        const Locus locus = locate(grid, positions[i], cells[i]);
        Mean turning = {0, 0};
        FOR_EACH_NEAR(span, grid, starts, keys, locus) {
            const uint j = span.begin;
            if (normals[j].w == 0 || inward[j].w != inward[i].w) continue;
            add_to_mean(&turning, offset_to(span.centre, positions[j]), normals[j].w, turnings[j]);
        }
        forces[i] = plus4(forces[i],
                          tension_force(push, turning, normals[i], pulls[i],
                                        volume_of(fluids[tags[i].object], tags[i], motions[i].w)));
    }
}
