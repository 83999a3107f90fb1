// The laws of weakly compressible SPH, one pair at a time. docs/methods.md has the equations.
//
// Offsets point from a particle to its neighbour and are in ticks; the host folds the tick's length
// into the constants. Every law is zero beyond the support and has no branch, so a traversal may
// hand it any candidate. A fluid particle's `Motion.w` is its compression, density / rest - 1.

typedef struct {
    Vec3 head;                    // gain in pressure per tick and unit density in still fluid
    real bulk_modulus;            // Pa; the same for every fluid
    real half_step;               // ticks moved in half a step, per second of step and m/s
    real compression;             // turns the sum of `Exchange.squeeze` into a rate, 1/s
    real diffusion;               // the weight of `Exchange.diffusion` against `squeeze`
    real push;                    // turns the sum of add_push into newtons
    real laminar;                 // times dynamic viscosity
    real artificial;              // times density
    real wall_damping;            // times density
    real spacing;                 // ticks
    real contact;                 // acceleration per tick of overlap with a wall
    real weight;                  // turns wendland() into a share of the mean particle's volume
    real shift;                   // turns `Crowding.away` into a share of the peak speed
    real inverse_spacing_weight;  // 1 / wendland(spacing)
    real full_support;            // the sum of the falloffs deep inside the fluid
    int mixture;                  // 1 if the fluids differ in density or viscosity
    int padding;
} SphConstants;

typedef struct {
    real density;       // kg/m³, at rest
    real viscosity;     // dynamic, Pa s
    real inverse_mass;  // 1 / (density × the mean particle's volume)
} Fluid;

// A particle's rest volume over the mean particle's volume.
KERNEL_FUNCTION real size_of(Fluid fluid, Tag tag) { return tag.mass * fluid.inverse_mass; }

// And its present volume.
KERNEL_FUNCTION real volume_of(Fluid fluid, Tag tag, real compression) {
    return size_of(fluid, tag) / (1 + compression);
}

// The coefficients between two fluids.
typedef struct {
    Vec3 hydrostatic;  // gain in compression per tick in still fluid
    real laminar;
    real artificial;
} Blend;

// What neighbours exchange by moving. `squeeze` is the same for both; the rest change sign.
typedef struct {
    Vec3 force;
    real squeeze;
    real diffusion;
} Exchange;

// What the walls and probes read of a fluid particle.
typedef struct __attribute__((aligned(8))) {
    real pressure;  // Pa
    real density;   // kg/m³
} FluidState;

// A sample of a wall. Its `Position.w` is its volume over the mean fluid particle's.
typedef struct {
    Vec4 surface;  // the normal into the fluid; w: the depth below the surface, in ticks
    Vec4 motion;   // the velocity of the surface; w: 1 for no slip, 0 for slip
} WallSample;

// The distance between neighbours, as the laws need it.
typedef struct {
    real squared;
    real inverse;
    real falloff;  // 1 - distance / support, and 0 beyond
} Separation;

KERNEL_FUNCTION Separation separation_of(Vec3 offset) {
    Separation apart;
    // One square tick is below the rounding error, and keeps coincident particles finite.
    apart.squared = 1 + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
    apart.inverse = inverse_root(apart.squared);
    apart.falloff = saturate(1 - apart.squared * apart.inverse * (1 / RADIUS_TICKS));
    return apart;
}

KERNEL_FUNCTION real cube(real value) { return value * value * value; }

// The Wendland C2 kernel, 1 at its centre. Its gradient is proportional to falloff³ × offset.
KERNEL_FUNCTION real wendland(real falloff) { return falloff * cube(falloff) * (5 - 4 * falloff); }

// Tait's equation with exponent 7, expanded so that a small compression keeps its digits.
KERNEL_FUNCTION real tait_pressure(real bulk_modulus, real compression) {
    const real e = compression;
    return bulk_modulus * e * (1 + e * (3 + e * (5 + e * (5 + e * (3 + e * (1 + e / 7))))));
}

KERNEL_FUNCTION real harmonic_mean(real a, real b) {
    return 2 * a * (b / greater(a + b, REAL(1e-30)));
}

KERNEL_FUNCTION Blend blend_of(SphConstants sph, Fluid a, Fluid b) {
    Blend blend;
    blend.hydrostatic = scale(sph.head, (a.density + b.density) / (2 * sph.bulk_modulus));
    blend.laminar = sph.laminar * harmonic_mean(a.viscosity, b.viscosity);
    blend.artificial = sph.artificial * harmonic_mean(a.density, b.density);
    return blend;
}

KERNEL_FUNCTION Exchange no_exchange(void) {
    const Exchange none = {{0, 0, 0}, 0, 0};
    return none;
}

// The continuity equation's term for one pair, taken back to the middle of the step by one term of
// its Taylor series. That makes the density second-order accurate with one grid per step.
KERNEL_FUNCTION real add_squeeze(real sum, Separation apart, Vec3 velocity, real receding,
                                 real half_step) {
    const real closing = half_step * dot3(velocity, velocity) - receding;
    const real bend = (3 / RADIUS_TICKS * half_step) * receding * (receding * apart.inverse);
    return sum + (apart.falloff * apart.falloff) * (apart.falloff * closing - bend);
}

// Continuity, density diffusion (Fourtakas et al. 2019), laminar viscosity (Morris et al. 1997) and
// artificial viscosity (Monaghan 1992).
KERNEL_FUNCTION void add_exchange(Exchange* sum, Vec3 offset, Vec4 own, Vec4 other, Blend blend,
                                  real half_step) {
    const Separation apart = separation_of(offset);
    const real slope = cube(apart.falloff);
    const Vec3 velocity = minus(xyz(other), xyz(own));
    const real receding = dot3(velocity, offset);
    sum->squeeze = add_squeeze(sum->squeeze, apart, velocity, receding, half_step);

    const Vec3 still = blend.hydrostatic;
    sum->diffusion +=
        slope * (other.w - own.w - still.x * offset.x - still.y * offset.y - still.z * offset.z);

    const real approach = lesser(receding * apart.inverse, REAL(0));
    sum->force =
        plus_scaled(sum->force, offset, slope * blend.artificial * approach * apart.inverse);
    sum->force = plus_scaled(sum->force, velocity, slope * blend.laminar);
}

// An exchange as it is added to the accumulator: on the particle (side 1) or its neighbour (-1).
KERNEL_FUNCTION Vec4 exchange_on(SphConstants sph, Exchange exchange, real side) {
    return vec4(scale(exchange.force, side),
                exchange.squeeze + side * sph.diffusion * exchange.diffusion);
}

// The pressure force. A particle's load is its pressure times its volume squared, which lets fluids
// of any density meet (Hu and Adams 2006).
KERNEL_FUNCTION Vec3 add_push(Vec3 sum, Vec3 offset, real loads) {
    return plus_scaled(sum, offset, -loads * cube(separation_of(offset).falloff));
}

// What a fluid particle needs to meet a wall.
typedef struct {
    Vec3 velocity;
    real laminar;
    real damping;
    real inverse_size;
    real contact;  // N per tick of overlap
    real half_step;
} WallVisitor;

// The same exchange with a wall sample, which stands for `volume / size` fluid particles.
KERNEL_FUNCTION void add_wall_exchange(Exchange* sum, SphConstants sph, WallVisitor own,
                                       Vec3 offset, real volume, WallSample wall) {
    const Separation apart = separation_of(offset);
    const real count = volume * own.inverse_size;
    const real slope = count * cube(apart.falloff);
    const Vec3 normal = xyz(wall.surface);
    const real clearance = -dot3(offset, normal) - wall.surface.w;

    const Vec3 velocity = scale(own.velocity, -1);
    sum->squeeze += count * add_squeeze(0, apart, velocity, dot3(velocity, offset), own.half_step);

    // No slip: the velocity profile goes on in a straight line through the surface.
    const real lever = 1 + wall.surface.w / greater(clearance, sph.spacing / 2);
    sum->force = plus_scaled(sum->force, minus(xyz(wall.motion), own.velocity),
                             slope * own.laminar * lever * wall.motion.w);

    // Damping along the normal stops the first layer from rattling, and adds no drag.
    const real damping = slope * own.damping * dot3(velocity, normal);

    // Pressure alone lets a particle at the free surface creep into a wall. This spring starts at
    // half of the rest clearance, so fluid that is where it belongs never feels it.
    const real overlap = lesser(greater(sph.spacing / 4 - clearance, REAL(0)), sph.spacing);
    const real footprint = greater(1 - apart.squared * (1 / (sph.spacing * sph.spacing)), REAL(0));
    sum->force =
        plus_scaled(sum->force, normal, damping + own.contact * count * overlap * footprint);
}

// Adds a fluid particle to the pressure extrapolated to a point (Adami et al. 2012).
// x: the weighted pressure; y: the weights.
KERNEL_FUNCTION Vec3 add_extrapolation(Vec3 sum, SphConstants sph, Vec3 offset, FluidState fluid) {
    const real weight = wendland(separation_of(offset).falloff);
    const real pressure = fluid.pressure - fluid.density * dot3(sph.head, offset);
    return vec3(sum.x + weight * pressure, sum.y + weight, 0);
}

KERNEL_FUNCTION real extrapolated_pressure(Vec3 sum) { return sum.x / greater(sum.y, REAL(1e-30)); }

// Walls do not pull, or fluid would hang from ceilings and tear away from them with a snap.
KERNEL_FUNCTION real wall_pressure_of(Vec3 sum) {
    return greater(extrapolated_pressure(sum), REAL(0));
}

// The sum is still to be multiplied by the particle's own volume.
KERNEL_FUNCTION Vec3 add_wall_push(Vec3 sum, Vec3 offset, real pressure, real wall_volume,
                                   real wall_pressure) {
    return add_push(sum, offset, wall_volume * (pressure + wall_pressure));
}

// How a particle's neighbours lie around it.
typedef struct {
    Vec4 away;    // from the crowd
    Vec4 centre;  // of the neighbours, weighted by falloff; w: the sum of those weights
    Vec4 slope;   // of the kernel, summed
} Crowding;

// Close neighbours count extra, since the kernel's gradient vanishes between them (Monaghan 2000).
KERNEL_FUNCTION void add_crowding(Crowding* sum, SphConstants sph, Vec3 offset, real volume) {
    const real falloff = separation_of(offset).falloff;
    const real closeness = wendland(falloff) * sph.inverse_spacing_weight;
    const real repulsion = volume * cube(falloff) * (1 + REAL(0.4) * closeness * cube(closeness));
    sum->away = vec4(plus_scaled(xyz(sum->away), offset, -repulsion), 0);
    sum->slope = vec4(plus_scaled(xyz(sum->slope), offset, volume * cube(falloff)), 0);
    sum->centre = vec4(plus_scaled(xyz(sum->centre), offset, volume * falloff),
                       sum->centre.w + volume * falloff);
}

// Adds one layer's sums to a particle's. Its shift changes the density of its fluid neighbours as
// much as its own, so their slopes count twice.
KERNEL_FUNCTION void store_crowding(Crowding sum, int walls, GLOBAL Vec4* away, GLOBAL Vec4* centre,
                                    GLOBAL Vec4* slope) {
    *away = plus4(*away, sum.away);
    *centre = plus4(*centre, sum.centre);
    *slope = plus4(*slope, vec4(scale(xyz(sum.slope), walls ? 1 : 2), 0));
}

// Particle shifting (Sun et al. 2017), as a share of the peak speed. Near a free surface it would
// push particles into the air. There the neighbours' centre lies off to one side, so the shift
// loses its part along that direction, and at the surface itself it fades out.
KERNEL_FUNCTION Vec3 shift_of(SphConstants sph, Crowding sum) {
    const real submerged = saturate((sum.centre.w / sph.full_support - REAL(0.8)) / REAL(0.15));
    const Vec3 full = scale(xyz(sum.away), sph.shift * submerged);
    const Vec3 inward = scale(xyz(sum.centre), 1 / (sum.centre.w * RADIUS_TICKS));
    const real lopsided = greater(dot3(inward, inward), REAL(0.04 * 0.04));
    const Vec3 shift = plus_scaled(full, inward, -dot3(inward, full) / lopsided);
    return scale(shift, inverse_root(greater(4 * dot3(shift, shift), REAL(1))));  // At most a half.
}
