// The laws between the fluid and the boundary that moves, and what the kernels that apply them
// take. They are the laws of a wall, seen from the sample.
//
// A sample's `Position.w` is its volume over the mean fluid particle's, which is 0 for cloth. Its
// `Motion` is its velocity, and in w its area over that of a footprint, which is 0 but for cloth.

typedef struct {
    WallSample wall;  // A negative depth marks a sample whose normal turns to face the fluid.
    Vec4 head;        // what its acceleration adds to gravity's head; w: its pressure
} BoundarySample;

typedef struct {
    real per_volume;     // 1 / the mean fluid particle's, 1/m³
    real per_footprint;  // 1/m²
    real buoyancy;       // twice a footprint over the mean volume, 1/m
    real drag;           // on a sheet, times dynamic viscosity
    real damping;        // across a sheet, 1/s
    real standoff;       // from a sheet, ticks
    int sheets;          // 1 if there are any
    int padding;
} BoundaryConstants;

// A fluid particle as the boundary meets it.
typedef struct {
    Vec4 motion;  // w: its pressure
    real volume;  // over the mean particle's
    real mass;
    real density;    // at rest
    real viscosity;  // dynamic
    real inverse_size;
} Bather;

KERNEL_FUNCTION Bather bather_of(Fluid fluid, Tag tag, Vec4 motion, FluidState state) {
    const Bather bather = {vec4(xyz(motion), state.pressure),
                           volume_of(fluid, tag, motion.w),
                           tag.mass,
                           fluid.density,
                           fluid.viscosity,
                           1 / size_of(fluid, tag)};
    return bather;
}

KERNEL_FUNCTION real add_boundary_squeeze(real sum, Vec3 offset, real volume, Vec3 velocity,
                                          real half_step) {
    return sum + volume * add_squeeze(0, separation_of(offset), velocity, dot3(velocity, offset),
                                      half_step);
}

// The force of a sheet on a particle. Pressure passes through cloth from fluid to fluid, so it
// needs only a spring that keeps them apart, drag, and the buoyancy of its own thickness.
KERNEL_FUNCTION Vec3 sheet_force(SphConstants sph, Vec3 head, BoundaryConstants boundary,
                                 Bather own, Vec3 offset, Vec3 velocity, Vec4 surface, real area) {
    const Vec3 normal = xyz(surface);
    const real clearance = -dot3(offset, normal);
    const real aside = (dot3(offset, offset) - clearance * clearance) / (sph.spacing * sph.spacing);
    const real footprint =
        area * greater(1 - aside, REAL(0)) * saturate(2 - 2 * clearance / sph.spacing);
    const real spring = 2 * sph.contact * greater(boundary.standoff - clearance, REAL(0));
    const Vec3 force = plus_scaled(scale(velocity, boundary.drag * own.viscosity), normal,
                                   own.mass * (spring + boundary.damping * dot3(velocity, normal)));
    const real displaced =
        boundary.buoyancy * area * surface.w * sph.weight * wendland(separation_of(offset).falloff);
    return plus_scaled(scale(force, footprint), head, own.mass * displaced);
}

// The force of a sample on a particle. The offset points at the sample.
KERNEL_FUNCTION Vec3 boundary_force(SphConstants sph, Vec3 head, BoundaryConstants boundary,
                                    Bather own, Vec3 offset, real volume, Vec4 motion,
                                    WallSample wall, real pressure) {
    const real side = wall.surface.w < 0 && dot3(offset, xyz(wall.surface)) > 0 ? -1 : 1;
    wall.surface = vec4(scale(xyz(wall.surface), side), magnitude(wall.surface.w));
    const WallVisitor visitor = {minus(xyz(own.motion), xyz(motion)),
                                 sph.laminar * own.viscosity,
                                 sph.wall_damping * own.density,
                                 own.inverse_size,
                                 sph.contact * own.mass,
                                 0};
    Exchange sum = no_exchange();
    add_wall_exchange(&sum, sph, visitor, offset, volume, wall);
    const Vec3 force =
        add_wall_push(sum.force, offset, own.motion.w, sph.push * own.volume * volume, pressure);
    if (!boundary.sheets) return force;
    return plus(force, sheet_force(sph, head, boundary, own, offset, scale(visitor.velocity, -1),
                                   wall.surface, motion.w));
}

#define SPH_COUPLING_PARAMETERS                                                             \
    Work work, Grid grid, SphConstants sph FOR_TWINS, GLOBAL const Vec3 *gravity FOR_TWINS, \
        GLOBAL const Fluid *fluids FOR_TWINS, GLOBAL const uint *starts,                    \
        GLOBAL const uint *keys FOR_TWINS, GLOBAL const uint *cells FOR_TWINS,              \
        GLOBAL const Position *positions, GLOBAL const Vec4 *motions FOR_TWINS,             \
        GLOBAL const Tag *tags FOR_TWINS, GLOBAL const FluidState *states FOR_TWINS,        \
        GLOBAL const uint *layer_starts, GLOBAL const uint *layer_keys FOR_TWINS,           \
        GLOBAL const uint *layer_cells FOR_TWINS, GLOBAL const Position *layer_positions,   \
        GLOBAL const Vec4 *layer_motions FOR_TWINS, GLOBAL const Tag *layer_tags FOR_TWINS

#define SPH_BOUNDARY_SQUEEZE_PARAMETERS                                           \
    SPH_COUPLING_PARAMETERS, GLOBAL const uchar *near, GLOBAL const Clock *clock, \
        GLOBAL Vec4 *forces

#define SPH_BOUNDARY_PRESSURE_PARAMETERS \
    SPH_COUPLING_PARAMETERS, GLOBAL BoundarySample *samples, GLOBAL real *pressures

#define SPH_BOUNDARY_PUSH_PARAMETERS                                                           \
    SPH_COUPLING_PARAMETERS, BoundaryConstants boundary, GLOBAL const BoundarySample *samples, \
        GLOBAL const uchar *near, GLOBAL Vec4 *forces

#define SPH_BOUNDARY_LOAD_PARAMETERS                                                           \
    SPH_COUPLING_PARAMETERS, BoundaryConstants boundary, GLOBAL const BoundarySample *samples, \
        uint first_id, GLOBAL Vec4 *loads
