// The smoothing kernel, the equation of state and the interpolation that the passes, the probes and
// the inlets share. docs/methods.md has the equations.
//
// Offsets point from a particle to its neighbour and are in fixed-point units. `hydrostatic` is the
// hydrostatic gradient: the gain in pressure per fixed-point unit and unit density in still fluid.

// A particle's rest volume over the mean particle's volume.
KERNEL_FUNCTION real size_of(Fluid fluid, Tag tag) { return tag.mass * fluid.inverse_mass; }

// And its present volume.
KERNEL_FUNCTION real volume_of(Fluid fluid, Tag tag, real compression) {
    return size_of(fluid, tag) / (1 + compression);
}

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
#ifdef __CUDA_ARCH__
    // A double has no maximum in one instruction. This leaves under 1e-300 of a negative one.
    if (sizeof(real) == 8) {
        const double part = a * b + c;
        return __hiloint2double(max(__double2hiint(part), 0), __double2loint(part));
    }
#endif
    return greater(a * b + c, REAL(0));
}

// The inverse root of a number from 1 up, which needs none of the checks of CUDA's own for doubles.
KERNEL_FUNCTION real inverse_root_of_large(real value) {
#ifdef __CUDA_ARCH__
    if (sizeof(real) == 8) {
        double root;
        __asm__("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"((double)value));
        const double error = 1 - value * (root * root);
        return root + (root * error) * (0.5 + 0.375 * error);  // Halley's step, of third order
    }
#endif
    return inverse_root(value);
}

KERNEL_FUNCTION Separation separation_of(Vec3 offset) {
    Separation apart;
    // One square fixed-point unit is below the rounding error, and keeps coincident particles
    // finite.
    apart.squared = 1 + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
    apart.inverse = inverse_root_of_large(apart.squared);
    apart.falloff = positive_part(apart.squared * apart.inverse, -1 / RADIUS_UNITS, 1);
    return apart;
}

// A GPU takes a root as quickly as its inverse.
KERNEL_FUNCTION real falloff_at(Vec3 offset) {
#if defined(__CUDA_ARCH__) || (defined(NVIDIA) && NVIDIA >= 7)
    if (sizeof(real) == 4 && FAST_MATHS)
        return positive_part(square_root(dot3(offset, offset)), -1 / RADIUS_UNITS, 1);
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

// Adds a fluid particle to the pressure extrapolated to a point (Adami et al. 2012).
// x: the weighted pressure; y: the weights; z: the weighted density.
KERNEL_FUNCTION Vec3 add_extrapolation(Vec3 sum, Vec3 hydrostatic, Vec3 offset, real weight,
                                       SampleState fluid) {
    const real pressure = fluid.pressure - fluid.density * dot3(hydrostatic, offset);
    return plus_scaled(sum, vec3(pressure, 1, fluid.density), weight);
}

KERNEL_FUNCTION real extrapolated_pressure(Vec3 sum) { return sum.x / greater(sum.y, REAL(1e-30)); }
