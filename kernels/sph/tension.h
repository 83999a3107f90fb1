// Surface tension, as a pressure of tension × curvature from the side where neighbours are missing.
// Normals and curvatures are each smoothed once: from raw ones, disorder in the surface feeds
// itself. docs/coupling-methods.md has the equations.

KERNEL_FUNCTION real if_alike(real tension, real other_tension, real value) {
    return if_less(0, magnitude(tension - other_tension), 0, value);
}

// The density pass leaves the gradient of colour in `inward`, as if all neighbours had the
// particle's own tension, and that tension as its w. Where fluids differ in tension, the colour
// pass takes the unlike neighbours out of that gradient, and writes their part of the pull to
// `pulls`.

// Slopes of the kernel over the unlike neighbours. In `pull` each is weighed by its tension.
typedef struct {
    Vec3 unlike;
    Vec3 pull;
} ColourSums;

typedef struct {
    real tension;
    real density;
} ColourNeighbour;

typedef ColourNeighbour ColourOwn;

KERNEL_FUNCTION bool colour_wanted(const PassData* in, uint i) { return is_taken(in, i); }

KERNEL_FUNCTION ColourNeighbour colour_load(const PassData* in, size_t j, real w UNUSED) {
    const uint object = fluid_index(in->tags[j]);
    const ColourNeighbour fluid = {in->tensions[object], in->fluids[object].density};
    return fluid;
}

KERNEL_FUNCTION ColourOwn colour_begin(const PassData* in, size_t i) {
    return colour_load(in, i, 0);
}

KERNEL_FUNCTION void colour_pair(ColourSums* sums, SphConstants sph UNUSED, ColourOwn own,
                                 Vec3 offset, ColourNeighbour other) {
    if (!any_differ(own.tension, other.tension)) return;
    const real difference = magnitude(other.tension - own.tension);
    const real slope = if_less(0, difference, cube(falloff_at(offset)), 0);
    sums->unlike = plus_scaled(sums->unlike, offset, slope);
    // Each side of an interface bears its tension in proportion to its density, as it does
    // pressure.
    const real borne = own.density / (own.density + other.density);
    sums->pull = plus_scaled(sums->pull, offset, slope * (own.tension - difference * borne));
}

// The particle's volume is that before the step, as in the density pass.
KERNEL_FUNCTION void colour_finish(const PassData* in, uint i, ColourSums sums) {
    const Tag tag = in->tags[i];
    const real volume = volume_of(in->fluids[fluid_index(tag)], tag, in->motions[i].w);
    in->inward[i] = plus4(in->inward[i], vec4(scale(sums.unlike, -volume), 0));
    in->pulls[i] = vec4(scale(sums.pull, volume), 0);
}

// The normals. A normal's w is its particle's exposure, and the others are left at zero.

typedef struct {
    Vec3 outward;
} NormalsSums;

typedef struct {
    Vec3 inward;
    real tension;
} NormalsNeighbour;

typedef NormalsNeighbour NormalsOwn;

// How exposed a particle is: not above 0 under the surface, where the rest is not needed.
KERNEL_FUNCTION real exposure_of(const PassData* in, uint i) {
    const Vec3 inward = xyz(in->inward[i]);
    return in->laws.steepness * square_root(dot3(inward, inward)) - REAL(0.02);
}

KERNEL_FUNCTION bool normals_wanted(const PassData* in, uint i) { return exposure_of(in, i) > 0; }

KERNEL_FUNCTION NormalsNeighbour normals_load(const PassData* in, size_t j, real w UNUSED) {
    const Vec4 inward = in->inward[j];
    const NormalsNeighbour other = {xyz(inward), inward.w};
    return other;
}

KERNEL_FUNCTION NormalsOwn normals_begin(const PassData* in, size_t i) {
    return normals_load(in, i, 0);
}

KERNEL_FUNCTION void normals_pair(NormalsSums* sums, SphConstants sph UNUSED, NormalsOwn own,
                                  Vec3 offset, NormalsNeighbour other) {
    sums->outward =
        plus_scaled(sums->outward, other.inward,
                    if_alike(own.tension, other.tension, -separation_of(offset).falloff));
}

KERNEL_FUNCTION void normals_finish(const PassData* in, uint i, NormalsSums sums) {
    in->normals[i] = vec4(unit(scale(sums.outward, in->laws.steepness)), exposure_of(in, i));
}

// The least-squares rate at which the normal turns along the surface, per fixed-point unit.

// A weighted mean under way.
typedef struct {
    BEGIN_LEADING_REALS
    real sum, weights;
    END_LEADING_REALS
} TurningSums;

typedef struct {
    Vec3 normal;
    real exposure;
    real tension;
} TurningNeighbour;

typedef TurningNeighbour TurningOwn;

KERNEL_FUNCTION bool turning_wanted(const PassData* in, uint i) { return in->normals[i].w != 0; }

KERNEL_FUNCTION TurningNeighbour turning_load(const PassData* in, size_t j, real w UNUSED) {
    const Vec4 normal = in->normals[j];
    const TurningNeighbour other = {xyz(normal), normal.w, in->inward[j].w};
    return other;
}

KERNEL_FUNCTION TurningOwn turning_begin(const PassData* in, size_t i) {
    return turning_load(in, i, 0);
}

KERNEL_FUNCTION void turning_pair(TurningSums* sums, SphConstants sph UNUSED, TurningOwn own,
                                  Vec3 offset, TurningNeighbour other) {
    const Vec3 along = across(offset, unit(plus(own.normal, other.normal)));
    const real weight = separation_of(offset).falloff *
                        if_alike(own.tension, other.tension, other.exposure) *
                        saturate(1 + 2 * dot3(own.normal, other.normal));
    sums->sum += weight * dot3(minus(other.normal, own.normal), along);
    sums->weights += weight * dot3(along, along);
}

KERNEL_FUNCTION void turning_finish(const PassData* in, uint i, TurningSums sums) {
    in->turnings[i] = sums.sum / (sums.weights + REAL(0.01) * in->sph.spacing * in->sph.spacing);
}

// The force, from the mean turning around a particle.

typedef struct {
    BEGIN_LEADING_REALS
    real sum, weights;
    END_LEADING_REALS
    real sides;  // the weights, less those of the other side of an interface
} TensionSums;

typedef struct {
    real turning;
    real exposure;
    real tension;
} TensionNeighbour;

typedef TensionNeighbour TensionOwn;

KERNEL_FUNCTION bool tension_wanted(const PassData* in, uint i) { return turning_wanted(in, i); }

KERNEL_FUNCTION TensionNeighbour tension_load(const PassData* in, size_t j, real w UNUSED) {
    const TensionNeighbour other = {in->turnings[j], in->normals[j].w, in->inward[j].w};
    return other;
}

KERNEL_FUNCTION TensionOwn tension_begin(const PassData* in, size_t i) {
    return tension_load(in, i, 0);
}

KERNEL_FUNCTION void tension_pair(TensionSums* sums, SphConstants sph UNUSED, TensionOwn own,
                                  Vec3 offset, TensionNeighbour other) {
    const real weight = separation_of(offset).falloff * other.exposure;
    const real signed_weight = weight * (if_alike(own.tension, other.tension, 2) - 1);
    sums->sum += signed_weight * other.turning;
    sums->weights += weight;
    sums->sides += signed_weight;
}

// The two sides of an interface measure it from inside and from outside, and their errors cancel. A
// free surface is measured from inside alone, so its turning is carried out to where it really
// lies.
KERNEL_FUNCTION void tension_finish(const PassData* in, uint i, TensionSums sums) {
    const Vec4 normal = in->normals[i];
    const Vec4 inward = in->inward[i];
    const Vec3 pull = plus_scaled(xyz(in->pulls[i]), xyz(inward), inward.w);
    const real measured = sums.sum / sums.weights;
    const real depth = in->laws.curvature_depth * sums.sides / sums.weights;
    const real size = in->laws.tension * measured / greater(1 + depth * measured, REAL(0.5)) *
                      dot3(pull, xyz(normal)) * saturate(normal.w / REAL(0.04)) *
                      volume_of(fluid_of(in, i), in->tags[i], in->compressions[i]);
    in->forces[i] = plus4(in->forces[i], vec4(scale(xyz(normal), size), 0));
}
