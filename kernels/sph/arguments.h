// What the host hands to a pass. Every kernel of every pass takes the same arguments, and a
// description reads them as `in->name`. The host leaves null the buffers that a launch does not
// use.

// The most Vec4s that the sums of the density pass or the pressure pass may fill. It sizes the
// buffers in which sums wait, and the build fails if it is too small.
#define MOST_SUM_VECTORS 1

// Some cells along a row, or some sorted particles. `end` is not among them.
typedef struct __attribute__((aligned(8))) {
    uint begin, end;
} Range;

// Fluid near another layer is listed in runs of 2 to this power particles.
#define FLUID_RUN_BITS 3

// The threads that share one particle in the walk between layers.
#define LANES_PER_PARTICLE 2

// The tiled density pass keeps its candidate masks in these, for the pressure pass.
typedef struct PACKED_FOR_LOADS {
    uint a, b, c, d;
} FourMasks;

typedef struct {
    uint a, b, c;
} ThreeMasks;

typedef struct {
    real steepness;  // turns a sum of the kernel's slopes into the gradient of colour times h
    real force;      // turns a turning times a pull into newtons
} TensionConstants;

typedef struct {
    Range owned;         // the particles that the pass acts on; the others are only neighbours
    Vec3 gravity;        // m/s², for the kick
    real speed_limit;    // m/s, for the kick
    real largest_force;  // N; the most that one pair can give in a run that has not diverged
    real largest_rate;   // the same for `DensitySums.density_rate`
    uint capacity;       // of the fluid, which is the stride between planes of sums
    uint first_id;       // of the moving boundary's samples that take a reaction
    int alone;           // 1 if `forces` is not cleared, and the pressure pass ends with the kick
    int moving;          // 1 if there is a moving boundary
    int scattered;       // 1 if the fluid's sums have gone through the sink
    int probing;         // 1 if a wall's pass is to add its force to `forces`
    int meets_boundary;  // 1 if the neighbours are samples of walls or of the moving boundary
    int listed;          // 1 if the particles are those in `list`
    uint run_bits;       // An entry of the list stands for 2 to this power particles.
} PassOptions;

// To give the passes another buffer, add it here and bind it on the host: see
// solvers/sph/passes.hpp.
// clang-format off
#define SPH_ARGUMENTS(VALUE, INPUT, OUTPUT)                                                        \
    VALUE(Grid, grid) VALUE(SphConstants, sph) VALUE(BoundaryConstants, boundary)                  \
    VALUE(TensionConstants, tension) VALUE(PassOptions, options) VALUE(Sink, sink)                 \
    INPUT(Vec3, head) OUTPUT(Clock, clock) INPUT(Fluid, fluids) INPUT(real, tensions)              \
    /* The layer that the pass acts on, and the layer of its neighbours. */                        \
    INPUT(uint, own_starts) INPUT(uint, own_cells) INPUT(Position, own_positions)                  \
    INPUT(uint, other_starts) INPUT(uint, other_keys) INPUT(uint, other_cells)                     \
    INPUT(Position, other_positions) INPUT(uchar, near_other)                                      \
    /* The fluid's fields. */                                                                      \
    OUTPUT(Position, positions) OUTPUT(Vec4, motions) INPUT(Tag, tags) OUTPUT(Vec4, forces)        \
    OUTPUT(FluidState, states) OUTPUT(real, compressions)                                          \
    OUTPUT(Vec4, shifts) OUTPUT(Vec4, shift_accelerations) OUTPUT(Vec4, centres)                   \
    OUTPUT(Vec4, inward) OUTPUT(Vec4, pulls) OUTPUT(Vec4, normals) OUTPUT(real, turnings)          \
    /* The samples of still walls, and of the moving boundary. */                                  \
    INPUT(WallSample, wall_samples) OUTPUT(real, wall_pressures)                                   \
    OUTPUT(BoundarySample, samples) INPUT(Vec4, sample_motions) INPUT(Tag, sample_tags)            \
    OUTPUT(real, sample_pressures) OUTPUT(Vec4, sample_loads)                                      \
    /* What the traversals use. */                                                                 \
    OUTPUT(Vec4, fluid_sums) OUTPUT(Vec4, wall_sums) OUTPUT(Vec4, boundary_sums)                   \
    OUTPUT(whole, totals) INPUT(uchar, near_walls) INPUT(uchar, near_boundary)                     \
    OUTPUT(uint, list) OUTPUT(uint, list_length)                                                   \
    OUTPUT(FourMasks, kept_a) OUTPUT(FourMasks, kept_b) OUTPUT(ThreeMasks, kept_c)                 \
    OUTPUT(uint, kept_d) OUTPUT(uint, kept_e) OUTPUT(uint, kept_f)
// clang-format on
