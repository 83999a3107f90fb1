#include "engine/model/formulas/samples.hpp"

#include <cmath>
#include <numeric>

namespace springtide {
namespace {

constexpr double wanted_samples = 2048;

// An even stride could fall on one face of a lattice.
bool is_sampled(std::size_t k, std::size_t count) {
    return double(std::uint32_t(k * 2654435761U)) * double(count) < wanted_samples * 0x1p32;
}

}  // namespace

// The steps are powers of the root of x^5 = x + 1, whose multiples keep well apart.
double scattered(std::size_t k, int dimension) {
    const double along = 0.5 + double(k + 1) / std::pow(1.1673039782614187, dimension + 1);
    return along - std::floor(along);
}

SolidMotions::SolidMotions(const Structure& structure, const Particles& state)
    : position(structure.size(), Vector::Constant(NAN)),
      velocity(structure.size(), Vector::Zero()) {
    for (std::size_t row = 0; row < state.size(); ++row) {
        const std::size_t point = state.id[row] - structure.first_id;
        if (point >= structure.size()) continue;
        position[point] = state.position[row];
        velocity[point] = state.velocity[row];
    }
}

void describe_particle(const Particles& state, std::size_t row, Inputs& inputs) {
    set_vector(inputs, slots::position, state.position[row]);
    set_vector(inputs, slots::velocity, state.velocity[row]);
    inputs[slots::mass] = state.mass[row];
    inputs[slots::object] = state.object[row];
}

void describe_spring(const Springs& springs, const Spring& spring, const SolidMotions& points,
                     Inputs& inputs) {
    const SpringMaterial& material = springs.materials[spring.material];
    const Vector offset = points.position[spring.b] - points.position[spring.a];
    const Vector parting = points.velocity[spring.b] - points.velocity[spring.a];
    set_vector(inputs, slots::position, points.position[spring.a] + offset / 2);
    set_vector(inputs, slots::velocity, points.velocity[spring.a] + parting / 2);
    inputs[slots::length] = offset.norm();
    inputs[slots::rest_length] = spring.rest_length;
    inputs[slots::rate] = offset.normalized().dot(parting);
    inputs[slots::stiffness] = material.law.stiffness;
    inputs[slots::damping] = material.law.damping;
    inputs[slots::lightness] = material.law.lightness;
}

void sample_particles(const Model& model, bool of_fluids, Inputs inputs,
                      const std::function<void(Inputs&)>& visit) {
    const Particles& state = model.particles;
    const std::size_t first = of_fluids ? 0 : model.fluid_count(state);
    const std::size_t end = of_fluids ? model.fluid_count(state) : state.size();
    const std::size_t count = end - first + (of_fluids ? model.fluid_elsewhere : 0);
    Particles sampled;
    for (std::size_t row = first; row < end; ++row) {
        const bool begins_object =
            sampled.size() == 0 || sampled.object.back() != state.object[row];
        if (!begins_object && !is_sampled(state.id[row], count)) continue;
        if (of_fluids || !model.structure->pinned[state.id[row] - model.structure->first_id])
            sampled.append(state, row);
    }
    if (of_fluids)
        sampled.for_each_column([&](auto& column) { column = model.ranks->join(column); });
    // Only the first rank that has some of an object gives its first particle.
    std::vector<std::size_t> rows(sampled.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, {}, [&](std::size_t row) { return sampled.id[row]; });
    std::optional<std::uint32_t> last_object;
    for (const std::size_t row : rows) {
        if (sampled.object[row] == last_object && !is_sampled(sampled.id[row], count)) continue;
        last_object = sampled.object[row];
        describe_particle(sampled, row, inputs);
        visit(inputs);
    }
}

void sample_springs(const Structure& structure, const SolidMotions& points, std::size_t solid,
                    Inputs inputs, const std::function<void(Inputs&, const Spring&)>& visit) {
    const std::span<const Spring> springs = springs_of(structure, solid);
    std::vector<bool> seen(structure.springs.materials.size());
    for (std::size_t k = 0; k < springs.size(); ++k) {
        if (seen[springs[k].material] && !is_sampled(k, springs.size())) continue;
        seen[springs[k].material] = true;
        describe_spring(structure.springs, springs[k], points, inputs);
        if (!std::isnan(inputs[slots::length])) visit(inputs, springs[k]);
    }
}

bool acts_on(const ForceDefinition& force, std::uint32_t object) {
    return std::ranges::binary_search(force.objects, object);
}

std::span<const Spring> springs_of(const Structure& structure, std::size_t solid) {
    const std::vector<Spring>& all = structure.springs.list;
    const auto before = [&](std::uint32_t point) {
        return std::partition_point(all.begin(), all.end(),
                                    [&](const Spring& spring) { return spring.a < point; });
    };
    const SolidObject& object = structure.objects[solid];
    return {before(object.first), before(object.first + object.count)};
}

}  // namespace springtide
