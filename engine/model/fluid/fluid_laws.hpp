// The fixed numbers in the laws of fluids, which the kernels and the reference solver share.
// docs/methods.md has the equations that they belong to.
#pragma once

#include <algorithm>

#include "engine/model/model.hpp"

namespace springtide {

// The density diffusion that the volume correction and the acoustic damper go by. They keep their
// strength down to 0.05, and vanish with it below that.
inline double damping_diffusion(double density_diffusion) {
    return std::max(density_diffusion, std::min(2 * density_diffusion, 0.1));
}
// The rate at which a particle's compression relaxes to what its neighbours' positions show, in
// units of c / h.
inline double volume_relaxation(double density_diffusion) {
    return 0.05 * std::min(damping_diffusion(density_diffusion), 0.1);
}
// The acoustic damper adds the pressure that the rate of compression would build up in this many
// times h / c.
inline double acoustic_damping(double density_diffusion) {
    return 5 * damping_diffusion(density_diffusion);
}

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

// A particle touches the air if its concentration is under the first of these, or if h times the
// gradient of that is over the second. A top layer can be packed too closely for the first to see.
// With air around, the deficit and the gradient count in proportion to the share that is not wall.
constexpr double exposed_concentration = 0.85;
constexpr double exposed_gradient = 0.46;
// With no air around, the concentration may be this much lower. The particle is beside a void, such
// as the gap that is left where a wall cuts the fluid at the start.
constexpr double void_deficit = 0.15;
// It is vented at once if there is air around, or if it starts with less than this compression.
// Otherwise air enters at this rate, in units of c / h, so that the void behind a sharp intake
// closes again before it counts as air.
constexpr double surface_compression = 3e-4;
constexpr double opening_rate = 4e-4;
// The air of a particle whose history is not known, as in a checkpoint that lacks it. Under
// gravity, fluid that bears no weight is falling through the air.
inline float air_by_compression(const Numerics& numerics, double compression) {
    return compression <= 0 && !numerics.balanced_gravity.isZero(0) ? 1 : 0;
}
// Air spreads through fluid under a suction p at the rate of this times sqrt(p / density) / h, as a
// finger of air advances. It must first have reached this share of a particle's neighbours.
constexpr double venting_rate = 0.2;
constexpr double venting_share = 0.2;
// The rate at which it leaves compressed fluid. This is slow, so that the fluid in an impact does
// not ring between pressure and suction.
constexpr double sealing_rate = 0.004;
// Fluid that air has reached holds a tension of this times its viscous stress.
constexpr double viscous_cohesion = 4;

// Sealed fluid is pushed into any void by this times the suction that it has lately had. That
// follows a rise and a fall at these rates, in units of c / h. A push that followed the particle's
// own pressure at once would be unstable. Under 2 it leaves voids, and over 3 it can lock the
// particles in a narrow pipe.
constexpr double suction_push = 2.5;
constexpr double suction_rise = 0.02;
constexpr double suction_fall = 0.002;
// Only this much expansion counts. It is what the weight of the fluid can give, at the default
// sound speed.
constexpr double most_suction = 0.005;
// The push ends where h times the gradient of concentration is this. A free surface has over 0.5.
constexpr double largest_void = 0.5;

// A wall's contact spring starts at this clearance, in spacings. With no free surface, shifting
// keeps particles out of walls, and the spring is a last resort.
inline double contact_clearance(const Numerics& numerics) { return numerics.sealed() ? 0 : 0.25; }
// For a submerged particle, it has this share of its stiffness for the first part of its overlap.
// Particles round a corner that closely, and the whole of it would kick them.
constexpr double contact_softness = 0.1;
// Suction draws particles to a wall, so the rest of the stiffness returns at this times the
// expansion.
inline double contact_stiffening(const Numerics& numerics) { return numerics.sealed() ? 0 : 200; }

// The kernel's gradient is not corrected where solids are this share of the concentration, nor
// where that is under the second of these.
constexpr double uncorrected_solid_share = 1e-4;
constexpr double uncorrected_concentration = 0.4;

// The shear modulus of a fluid's elastic stress, over the bulk modulus. With more, sound would need
// a shorter step.
constexpr double shear_stiffness = 0.15;
// A viscosity that follows the rate of shear acts directly between particles up to this times h c,
// which does not shorten the step. An eddy viscosity is limited to the second of these.
constexpr double direct_viscosity = 0.06;
constexpr double most_eddy_viscosity = 0.01;

// A particle with less than this share of its neighbours measures less than the true rate of shear.
constexpr double least_shear_support = 0.2;

// The particles that measure the curvature of a free surface lie this many times h under it.
constexpr double curvature_depth = 0.55;

// Particles shift at up to half of this times h times their strain rate. Under gravity, stronger
// shifting everywhere lifts particles faster than their motion dies away, and still fluid churns.
inline double shift_strength(const Numerics& numerics) {
    if (numerics.shifting == Shifting::deep) return 24;
    return numerics.balanced_gravity.isZero(0) ? 120 : 4;
}
// Deep shifting leaves out this much of the strain rate, in units of sqrt(g / h). It starts under a
// head of this many times h, and is whole under three times that.
constexpr double unshifted_strain = 0.1;
constexpr double unshifted_head = 1.5;
// Particles shift at no more than half of this share of their sound speed. Deep shifting
// fades by the pressure, which a shift itself lowers. At twice its speed, one step's shift turns
// the next one's off, and that chatter magnifies rounding a thousandfold in thirty steps.
inline double fastest_shift(const Numerics& numerics) {
    return numerics.shifting == Shifting::deep ? 0.1 : 0.2;
}

}  // namespace springtide
