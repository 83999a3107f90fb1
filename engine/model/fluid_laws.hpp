// The fixed numbers in the laws of fluids, which the kernels and the reference solver share.
// docs/methods.md has the equations that they belong to.
#pragma once

namespace springtide {

// These two are per unit of `sph.density_diffusion`, and the first is in units of c / h.
// The rate at which a particle's compression relaxes to what its neighbours' positions show.
constexpr double volume_relaxation = 0.05;
// The acoustic damper adds the pressure that the rate of compression would build up in this many
// times h / c.
constexpr double acoustic_damping = 5;

// At a flat free surface, the concentration falls short of 1 by about 0.7 times the square of h
// times its gradient. Fluid is loosely packed if it falls short by more than this.
constexpr double surface_deficit = 0.8;

// A particle with a lower concentration touches the air.
constexpr double exposed_concentration = 0.85;
// The rate at which air spreads through expanded fluid and leaves compressed fluid, in units of
// c / h, and the share of a particle's neighbours that it must have reached before it spreads.
constexpr double venting_rate = 0.1;
constexpr double venting_share = 0.2;
// Fluid that air has reached holds a tension of this times its viscous stress.
constexpr double viscous_cohesion = 4;

// Particles shift at up to half of this times h times their strain rate, and of this share of their
// sound speed.
constexpr double shift_strength = 4;
constexpr double fastest_shift = 0.1;

}  // namespace springtide
