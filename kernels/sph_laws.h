// The laws of weakly compressible SPH, one pair at a time. docs/methods.md has the equations.
//
// Offsets point from a particle to its neighbour and are in ticks; the host folds the tick's length
// into the constants. Every law is zero beyond the support and has no branch, so a traversal may
// hand it any candidate. A fluid particle's `Motion.w` is its compression, density / rest - 1.
// `head` is the gain in pressure per tick and unit density in still fluid.

typedef struct {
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
    real least_compression;       // Spray that flies apart does not thin out without limit.
    int mixture;                  // 1 if the fluids differ in density or viscosity
    int holds_tension;            // 0 if expanded fluid has no pressure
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

// a × b + c, or 0 if that is negative. It must not be above 1. NVIDIA's GPUs have an instruction
// for it, which their compiler does not find.
KERNEL_FUNCTION real positive_part(real a, real b, real c) {
#if defined(__CUDA_ARCH__) || (defined(NVIDIA) && NVIDIA >= 7)
    if (sizeof(real) == 4 && FAST_MATHS) {
        float part;
        __asm__("fma.rn.ftz.sat.f32 %0, %1, %2, %3;"
                : "=f"(part)
                : "f"((float)a), "f"((float)b), "f"((float)c));
        return part;
    }
#endif
    return greater(a * b + c, REAL(0));
}

KERNEL_FUNCTION Separation separation_of(Vec3 offset) {
    Separation apart;
    // One square tick is below the rounding error, and keeps coincident particles finite.
    apart.squared = 1 + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
    apart.inverse = inverse_root(apart.squared);
    apart.falloff = positive_part(apart.squared * apart.inverse, -1 / RADIUS_TICKS, 1);
    return apart;
}

// A GPU takes a root as quickly as its inverse.
KERNEL_FUNCTION real falloff_at(Vec3 offset) {
#if defined(__CUDA_ARCH__) || (defined(NVIDIA) && NVIDIA >= 7)
    if (sizeof(real) == 4 && FAST_MATHS)
        return positive_part(square_root(dot3(offset, offset)), -1 / RADIUS_TICKS, 1);
#endif
    return separation_of(offset).falloff;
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

KERNEL_FUNCTION Blend blend_of(SphConstants sph, Vec3 head, Fluid a, Fluid b) {
    Blend blend;
    blend.hydrostatic = scale(head, (a.density + b.density) / (2 * sph.bulk_modulus));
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
// `spread` is the half step times the squared velocity, and anything else of the same weight.
KERNEL_FUNCTION real add_closing(real sum, Separation apart, real spread, real receding,
                                 real half_step) {
    const real earlier =
        apart.falloff + (3 / RADIUS_TICKS * half_step) * (receding * apart.inverse);
    return sum + (apart.falloff * apart.falloff) * (apart.falloff * spread - receding * earlier);
}

KERNEL_FUNCTION real add_squeeze(real sum, Separation apart, Vec3 velocity, real receding,
                                 real half_step) {
    return add_closing(sum, apart, half_step * dot3(velocity, velocity), receding, half_step);
}

// The speed at which a pair closes, per tick of its distance; 0 if it parts.
KERNEL_FUNCTION real approach_of(Separation apart, real receding) {
    return positive_part(-(receding * apart.inverse), apart.inverse, 0);
}

// Continuity, density diffusion (Fourtakas et al. 2019), laminar viscosity (Morris et al. 1997) and
// artificial viscosity (Monaghan 1992). teams/exchange.h groups the same terms in another way.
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

    sum->force =
        plus_scaled(sum->force, offset, -slope * blend.artificial * approach_of(apart, receding));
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
    return plus_scaled(sum, offset, -loads * cube(falloff_at(offset)));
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
KERNEL_FUNCTION Vec3 add_extrapolation(Vec3 sum, Vec3 head, Vec3 offset, FluidState fluid) {
    const real weight = wendland(falloff_at(offset));
    const real pressure = fluid.pressure - fluid.density * dot3(head, offset);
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
