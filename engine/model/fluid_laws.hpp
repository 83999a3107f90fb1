// The fixed numbers in the laws of fluids, which the kernels and the reference solver share.
// docs/methods.md has the equations that they belong to.
#pragma once

#include <algorithm>

namespace springtide {

// The rate at which a particle's compression relaxes to what its neighbours' positions show, in
// units of c / h. A density diffusion under 0.1 lowers it in proportion.
inline double volume_relaxation(double density_diffusion) {
    return 0.05 * std::min(density_diffusion, 0.1);
}
// The acoustic damper adds the pressure that the rate of compression would build up in this many
// times h / c, for each unit of density diffusion.
constexpr double acoustic_damping = 5;

// Continuity is divided by the share of the kernel that is not wall, but by no less than this. In a
// corner or a gap, less would need a shorter step.
constexpr double least_open_share = 0.5;

// Motion across a wall is damped as by a kinematic viscosity of up to this times h c. It grows over
// this range of compression, from what the fluid's own weight gives, so waves do not feel it.
constexpr double wall_settling = 0.15;
constexpr double settling_range = 0.007;

// The volume correction raises the compression no further than this. Fluid that is packed too
// tightly into a sealed space cannot expand, and would raise the sound speed without end.
constexpr double most_corrected_compression = 0.01;
// Fluid is loosely packed if its concentration falls short of 1 by more than this times the square
// of h times its gradient. A flat free surface has about 0.7, so its top layer counts as loose.
// That takes away some of the excess pressure which the kernel's truncation gives it.
constexpr double surface_deficit = 0.55;

// A particle with a lower concentration touches the air.
constexpr double exposed_concentration = 0.85;
// The rate at which air spreads through expanded fluid, in units of c / h, and the share of a
// particle's neighbours that it must have reached before it spreads.
constexpr double venting_rate = 0.1;
constexpr double venting_share = 0.2;
// The rate at which it leaves compressed fluid. This is slow, so that the fluid in an impact does
// not ring between pressure and suction.
constexpr double sealing_rate = 0.004;
// Fluid that air has reached holds a tension of this times its viscous stress.
constexpr double viscous_cohesion = 4;

// Particles shift at up to half of this times h times their strain rate. Under gravity, stronger
// shifting lifts particles faster than their motion dies away, and still fluid begins to churn.
inline double shift_strength(bool weightless) { return weightless ? 24 : 4; }
// They shift at no more than half of this share of their sound speed.
constexpr double fastest_shift = 0.2;

}  // namespace springtide
