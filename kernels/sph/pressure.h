// The pressure pass between fluid particles. It reads the pressure terms that the density pass left
// in `Position.w`, and ends by storing the new compression and air.

// The walls and the moving boundary add to the same sums.
typedef struct {
    Vec3 force;  // N
} PressureSums;

typedef struct {
    real term;  // the pressure term, times SphConstants.push
} PressureNeighbour;

typedef PressureNeighbour PressureOwn;

KERNEL_FUNCTION Vec3 add_pressure_force(Vec3 sum, Vec3 offset, real terms) {
    return plus_scaled(sum, offset, -terms * cube(falloff_at(offset)));
}

KERNEL_FUNCTION PressureNeighbour pressure_load(const PassData* in, size_t j UNUSED, real w) {
    const PressureNeighbour other = {in->sph.push * w};
    return other;
}

KERNEL_FUNCTION PressureOwn pressure_begin(const PassData* in, size_t i) {
    return pressure_load(in, i, in->other_positions[i].w);
}

KERNEL_FUNCTION void pressure_pair(PressureSums* sums, SphConstants sph UNUSED, PressureOwn own,
                                   Vec3 offset, PressureNeighbour other) {
    sums->force = add_pressure_force(sums->force, offset, own.term + other.term);
}

KERNEL_FUNCTION PressureSums pressure_bounds(const PassData* in) {
    const real force = in->options.largest_force;
    const PressureSums bounds = {{force, force, force}};
    return bounds;
}

// This writes `motions`, so pressure_load() must not read them.
KERNEL_FUNCTION void pressure_finish(const PassData* in, uint i, PressureSums sums) {
    const Vec4 force = plus4(in->forces[i], vec4(sums.force, 0));
    Vec4 motion = vec4(xyz(in->motions[i]), in->compressions[i]);
    if (in->options.alone)
        motion = kicked_alone(in->clock, in->options.gravity, in->options.speed_limit, in->tags[i],
                              force, motion);
    in->forces[i] = force;
    in->motions[i] = motion;
    in->airs[i] = in->states[i].air;
}

// Between unlike fluids, the pressure at the interface is nearer to that of the lighter particle,
// so that both get the same acceleration (Hu and Adams 2007).

typedef PressureSums MixturePressureSums;

typedef struct {
    real term;
    real density;  // at rest
} MixturePressureNeighbour;

typedef MixturePressureNeighbour MixturePressureOwn;

KERNEL_FUNCTION MixturePressureNeighbour mixture_pressure_load(const PassData* in, size_t j,
                                                               real w) {
    const MixturePressureNeighbour other = {pressure_load(in, j, w).term, fluid_of(in, j).density};
    return other;
}

KERNEL_FUNCTION MixturePressureOwn mixture_pressure_begin(const PassData* in, size_t i) {
    return mixture_pressure_load(in, i, in->other_positions[i].w);
}

KERNEL_FUNCTION real twice_interface_pressure(real pressure, real density, real other_pressure,
                                              real other_density) {
    return (other_density * (2 * pressure) + (2 * density) * other_pressure) *
           (1 / greater(density + other_density, REAL(1e-30)));
}

KERNEL_FUNCTION void mixture_pressure_pair(PressureSums* sums, SphConstants sph UNUSED,
                                           MixturePressureOwn own, Vec3 offset,
                                           MixturePressureNeighbour other) {
    sums->force = add_pressure_force(
        sums->force, offset,
        twice_interface_pressure(own.term, own.density, other.term, other.density));
}

KERNEL_FUNCTION PressureSums mixture_pressure_bounds(const PassData* in) {
    return pressure_bounds(in);
}

KERNEL_FUNCTION void mixture_pressure_finish(const PassData* in, uint i, PressureSums sums) {
    pressure_finish(in, i, sums);
}
