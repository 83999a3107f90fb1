// What the host hands to a pass. Every kernel of every pass takes the same arguments, and a
// description reads them as `in->name`. The host leaves null the buffers that a launch does not
// use.

// The most Vec4s that the sums of the density pass or the pressure pass may fill. It sizes the
// buffers in which sums wait, and the build fails if it is too small.
#define MOST_SUM_VECTORS 3

// These go round the first members of a record that is read as an array of reals, if they are bare
// reals. Mesa 22's rusticl takes a cast of such a record for its first member, and then drops the
// index.
// clang-format off
#if defined(__OPENCL_C_VERSION__) && !NVIDIA
#define BEGIN_LEADING_REALS struct {
#define END_LEADING_REALS };
#else
#define BEGIN_LEADING_REALS
#define END_LEADING_REALS
#endif
// clang-format on

// Some cells along a row, or some sorted particles. `end` is not among them.
typedef struct __attribute__((aligned(8))) {
    uint begin, end;
} Range;

// Fluid near another layer is listed in runs of 2 to this power particles.
#define FLUID_RUN_BITS 3

// The threads that share one particle in the walk between layers.
#define LANES_PER_PARTICLE 2

// And in the walk for few particles.
#define LANES_OF_FEW 8

// The tiled density pass keeps its candidate masks in these, for the pressure pass.
typedef struct PACKED_FOR_LOADS {
    uint a, b, c, d;
} FourMasks;

typedef struct {
    uint a, b, c;
} ThreeMasks;

// What the ends of the passes need beyond SphConstants. engine/model/fluid/fluid_laws.hpp explains
// the members that have no comment.
typedef struct {
    real diffusion;      // turns a sum of diffusion into a rate, with `Fluid.crossing_rate`
    real damping;        // of sound, in units of h / c
    real relaxation;     // 1/s
    real concentration;  // turns a sum of wendland() into a share of an even packing's
    real steepness;      // turns a sum of the kernel's slopes into its gradient times h
    real strain;         // turns `DensitySums.strain` into the squared strain rate
    real air_share;      // turns a sum that is weighted by the kernel's slope into a mean
    real contact;  // acceleration per fixed-point unit of overlap, over the squared `crossing_rate`
    real tension;  // turns a turning of the normal times a pull into newtons; 0 if there is none
    real least_open_share;
    real wall_settling;  // m²; times `Fluid.crossing_rate`, a kinematic viscosity
    real settled_compression;
    real settling_slope;  // 1 / settling_range
    real most_corrected_compression;
    real surface_deficit;
    real exposed_concentration, exposed_gradient, void_deficit;
    real surface_compression;
    real opening_rate;  // 1/s
    real venting_rate;  // 1/s, at a compression of -1
    real venting_share;
    real sealing_rate;  // 1/s
    real viscous_cohesion;
    real shift_length;      // m; times the strain rate, the speed of shifting
    real fastest_shift;     // m; times `Fluid.crossing_rate`, the most that that can be
    real unshifted_strain;  // 1/s; 0 but for deep shifting
    real unshifted_head;    // m²/s²
    real relieves;          // 1 if a uniform pressure's push is taken back
    real suction_push;
    real suction_rise, suction_fall;  // 1/s
    real most_suction;
    real largest_void;
    real contact_softness, contact_stiffening;
    real contact_clearance;  // fixed-point units
    real curvature_depth;    // fixed-point units
    real carries_momentum;   // 1 if a particle takes on the velocity of the place that it shifts to
    real shift_into_walls;   // the weight of walls in the compression that a shift makes, less 1
    real enclosed;           // 1 if there is no free surface
    real spread;  // turns `MomentsSums.spread` into 1 in even packing; 0 if nothing is corrected
    real per_uncorrected_share;  // 1 / uncorrected_solid_share
    real uncorrected_concentration;
    real returned_viscosity;  // Pa s
} FluidConstants;

// For fluids whose viscosity follows the rate of shear.
typedef struct {
    real dimensions;
    real shearing;        // turns `ShearSums` over their spread into 1/s
    real least_spread;    // A particle with few neighbours measures little shear.
    real pull;            // turns the stress of one of a pair into newtons
    real least_rate;      // of shear, at the first entry of a table of viscosity, 1/s
    real per_log;         // entries for each unit of the rate's logarithm
    real eddy_area;       // m²; times the rate of shear, the kinematic eddy viscosity
    real most_eddy_area;  // m²; times `Fluid.crossing_rate`, the most that that can be
    uint entries;         // in each fluid's table; 0 if the viscosities are constant
    int elastic;          // 1 if any fluid has an elastic stress
} RheologyConstants;

typedef struct {
    real yield_stress, shear_modulus;  // Pa
    real least, added;                 // the artificial viscosity, as a floor or a term, Pa s
} ViscosityLaw;

// One stage of a thick fluid's viscosity.
typedef struct {
    real last, older, gain;  // the weights of the two stages before, and of the acceleration
    real reached;            // the share of the step that the stage before stands for
    real step;               // s
    real fluid_share;        // of the stages' reach, that the fluid beside a wall may take
    real per_reach;          // 1 / that reach
    real ends;               // 1 for the last stage
} StageWeights;

// The film of fluid in a narrow gap under a body, at one of its samples.
typedef struct {
    real pressure, density;
    real presence;  // 1 if another solid is within reach, and 0 if the sample takes no part
} Film;

// What solids fill of the surroundings of a body's sample, as shares, and the film around it.
typedef struct {
    BEGIN_LEADING_REALS
    real own, other;
    END_LEADING_REALS
    real facing;    // the part of `other` whose surface faces this one
    Vec3 weighted;  // as in add_extrapolation
} Gap;

// All particles, those in the regions that regions.h has flagged as mixed, or the others.
#define TAKES_ALL 0
#define TAKES_MIXED 1
#define TAKES_UNMIXED 2

typedef struct {
    Range owned;         // the particles that the pass acts on; the others are only neighbours
    Slab slab;           // and so are those outside this
    Vec3 gravity;        // m/s², for the kick
    real speed_limit;    // m/s, for the kick
    real largest_force;  // N; the most that one pair can give in a run that has not diverged
    real largest_rate;   // the same for `DensitySums.continuity`
    uint capacity;       // of the fluid, which is the stride between planes of sums
    uint first_id;       // of the moving boundary's samples that take a reaction
    int alone;           // 1 if `forces` is not cleared, and the pressure pass ends with the kick
    int moving;          // 1 if there is a moving boundary
    int scattered;       // 1 if the fluid's sums have gone through the sink
    int takes;           // which particles a pass within the fluid acts on: one of TAKES_
    int searched;        // 1 if an earlier pass of this step has kept its masks of neighbours
    int probing;         // 1 if the pass is run for a probe, and not as part of a step
    int meets_boundary;  // 1 if the neighbours are samples of walls or of the moving boundary
    int meets_moving;    // 1 if a pass that serves both of those meets the moving boundary
    int listed;          // 1 if the particles are those in `list`
    int meets_samples;   // 1 if the neighbours of the moving boundary's samples are its own
    int lone_owner;      // 1 if those samples all belong to one body
    uint probed_owner;   // 1 + the only moving owner whose `facing` share counts, or 0 for all
    uint run_bits;       // An entry of the list stands for 2 to this power particles.
} PassOptions;

// To give the passes another buffer, add it here and bind it on the host: see
// solvers/sph/passes.hpp.
// clang-format off
#define SPH_ARGUMENTS(VALUE, INPUT, OUTPUT)                                                        \
    VALUE(Grid, grid) VALUE(SphConstants, sph) VALUE(BoundaryConstants, boundary)                  \
    VALUE(FluidConstants, laws) VALUE(PassOptions, options) VALUE(Sink, sink)                 \
    INPUT(Vec3, hydrostatic) OUTPUT(Clock, clock) INPUT(Fluid, fluids) INPUT(real, tensions)              \
    VALUE(RheologyConstants, rheology) VALUE(StageWeights, stage)                                  \
    INPUT(ViscosityLaw, viscosity_laws) INPUT(real, log_viscosities)                               \
    /* The layer that the pass acts on, and the layer of its neighbours. */                        \
    INPUT(uint, own_starts) INPUT(uint, own_cells) INPUT(Position, own_positions)                  \
    INPUT(uint, other_starts) INPUT(uint, other_keys) INPUT(uint, other_cells)                     \
    INPUT(Position, other_positions) INPUT(uchar, near_other)                                      \
    /* The fluid's fields. */                                                                      \
    OUTPUT(Position, positions) OUTPUT(Vec4, motions) INPUT(Tag, tags) OUTPUT(Vec4, forces)        \
    OUTPUT(FluidState, states) OUTPUT(real, compressions) OUTPUT(real, airs) OUTPUT(real, suctions)                                    \
    OUTPUT(Vec4, shifts) OUTPUT(Vec4, shift_accelerations)                                          \
    OUTPUT(Vec4, inward) OUTPUT(Vec4, pulls) OUTPUT(Vec4, normals) OUTPUT(real, turnings)          \
    OUTPUT(Viscosity, viscosities) OUTPUT(Symmetric, stresses)                                     \
    OUTPUT(Symmetric, corrections) OUTPUT(Symmetric, strain_rates)                                 \
    OUTPUT(Vec4, changes) OUTPUT(Vec4, other_changes) OUTPUT(real, grips)                                               \
    /* The samples of still walls, and of the moving boundary. */                                  \
    INPUT(uint, wall_starts) INPUT(Position, wall_positions)                                       \
    INPUT(WallSample, wall_samples) OUTPUT(SampleState, wall_states)                                   \
    OUTPUT(BoundarySample, samples) INPUT(Vec4, sample_motions) INPUT(Tag, sample_tags)            \
    OUTPUT(real, sample_pressures) OUTPUT(Vec4, sample_loads) OUTPUT(Vec4, sample_lifts) \
    OUTPUT(Vec4, sample_lendings) INPUT(uint, sample_owners) OUTPUT(Film, films) OUTPUT(Gap, gaps)                                   \
    /* What the traversals use. */                                                                 \
    OUTPUT(Vec4, fluid_sums) OUTPUT(Vec4, wall_sums) OUTPUT(Vec4, boundary_sums)                   \
    OUTPUT(int64, totals) INPUT(uchar, near_walls) INPUT(uchar, near_boundary)                     \
    OUTPUT(uint, list) OUTPUT(uint, list_length) INPUT(uint, regions) INPUT(uchar, mixed)          \
    OUTPUT(FourMasks, kept_a) OUTPUT(FourMasks, kept_b) OUTPUT(ThreeMasks, kept_c)                 \
    OUTPUT(uint, kept_d) OUTPUT(uint, kept_e) OUTPUT(uint, kept_f)
// clang-format on
