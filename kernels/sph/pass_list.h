// Every pass, by the prefix of its functions and that of its types. Its kind says which traversals
// are instantiated over it. docs/passes-of-sph.md says how to write a description.
//
// FLUID     Between fluid particles: gather, scatter and tiles. Its finish() sees its own sums plus
//           those that the walls and the moving boundary have set apart. The last argument is 1 for
//           a pass that searches for the neighbours, and 0 for one that reuses the last search.
// WITHIN    Between fluid particles: gather and tiles. It reuses the last search, and runs after
//           any solids' parts of it.
// ACROSS    Between two layers: gather, and the two-lane walk.
// REACTING  The same, and a scatter that hands each pair's sums to react().
// GATHERED  Gather alone.
//
// CUDA also gives each gather, and the scatter of a FLUID pass, a form for few particles.
// clang-format off
#define SPH_PASSES(FLUID, WITHIN, ACROSS, REACTING, GATHERED)                                      \
    FLUID(density, Density, 1)                                                                     \
    FLUID(mixture_density, MixtureDensity, 1)                                                      \
    ACROSS(wall_density, WallDensity)                                                              \
    ACROSS(boundary_density, BoundaryDensity)                                                      \
    ACROSS(wall_extrapolation, WallExtrapolation)                                                  \
    ACROSS(boundary_extrapolation, BoundaryExtrapolation)                                          \
    FLUID(pressure, Pressure, 0)                                                                   \
    FLUID(mixture_pressure, MixturePressure, 0)                                                    \
    FLUID(moments, Moments, 1)                                                                     \
    FLUID(corrected_pressure, CorrectedPressure, 0)                                                \
    ACROSS(wall_pressure, WallPressure)                                                            \
    REACTING(boundary_pressure, BoundaryPressure)                                                  \
    ACROSS(boundary_load, BoundaryLoad)                                                            \
    FLUID(shear, Shear, 1)                                                                         \
    ACROSS(solid_shear, SolidShear)                                                                \
    FLUID(stress, Stress, 0)                                                                       \
    ACROSS(solid_stress, SolidStress)                                                              \
    GATHERED(stress_reaction, StressReaction)                                                      \
    FLUID(stage, Stage, 0)                                                                         \
    ACROSS(solid_stage, SolidStage)                                                                \
    GATHERED(grip, Grip)                                                                           \
    GATHERED(lending, Lending)                                                                     \
    GATHERED(gap, Gap)                                                                             \
    GATHERED(film, FilmFeed)                                                                       \
    ACROSS(concentration_gradient, ConcentrationGradient)                                          \
    WITHIN(shift, Shift)                                                                           \
    WITHIN(colour, Colour)                                                                         \
    GATHERED(normals, Normals)                                                                     \
    GATHERED(turning, Turning)                                                                     \
    GATHERED(tension, Tension)

// The passes between fluid particles in which still walls have a part, and that part. The kernels
// for few particles do both in one launch.
#define SPH_WALL_PARTS(X)                                                                          \
    X(Density, WallDensity) X(MixtureDensity, WallDensity) X(Pressure, WallPressure)               \
    X(MixturePressure, WallPressure) X(CorrectedPressure, WallPressure) X(Shear, SolidShear)       \
    X(Stress, SolidStress) X(Stage, SolidStage) X(Shift, ConcentrationGradient)
// clang-format on
