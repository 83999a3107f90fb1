// Particles and springs of a state, as inputs to formulas. A few stand for many.
#pragma once

#include <functional>

#include "engine/model/model.hpp"
#include "engine/scene/formula.hpp"

namespace springtide {

// The k-th of a sequence that fills 0 to 1 evenly, apart from those of the other dimensions, 0
// to 3.
double scattered(std::size_t k, int dimension);

using Inputs = std::vector<double>;

// The points of solids in a state. One that is lost is at NaN.
struct SolidMotions {
    SolidMotions(const Structure& structure, const Particles& state);

    std::vector<Vector> position;
    std::vector<Vector> velocity;
};

// These leave the time and the parameters as they are.
void describe_particle(const Particles& state, std::size_t row, Inputs& inputs);
void describe_spring(const Springs& springs, const Spring& spring, const SolidMotions& points,
                     Inputs& inputs);

// Visits up to about two thousand of the fluids' particles, or else of the solids' that are not
// pinned, and the first of each object. The visitor may change the inputs.
void sample_particles(const Model& model, bool of_fluids, Inputs inputs,
                      const std::function<void(Inputs&)>& visit);

// The same for the springs of one solid, with the first of each material.
void sample_springs(const Structure& structure, const SolidMotions& points, std::size_t solid,
                    Inputs inputs, const std::function<void(Inputs&, const Spring&)>& visit);

bool acts_on(const ForceDefinition& force, std::uint32_t object);

// The springs of each solid lie together.
std::span<const Spring> springs_of(const Structure& structure, std::size_t solid);

}  // namespace springtide
