#include "engine/model/stir.hpp"

#include <random>

#include "engine/model/fluid_laws.hpp"
#include "engine/model/in_parallel.hpp"

namespace springtide {
namespace {

// The size of what surrounds each solid point: the spacing, or in a network its springs' mean
// length.
std::vector<double> local_lengths(const Model& model) {
    const Structure& structure = *model.structure;
    std::vector<double> lengths(structure.size(), model.scene.simulation.spacing);
    if (model.scene.networks.empty()) return lengths;
    std::vector<double> sums(structure.size());
    for (const Spring& spring : structure.springs.list) {
        sums[spring.a] += spring.rest_length;
        sums[spring.b] += spring.rest_length;
    }
    const std::vector<std::uint32_t> degrees = structure.springs.degrees(structure.size());
    for (std::size_t i = structure.objects[model.scene.bodies.size()].first; i < sums.size(); ++i) {
        if (sums[i] > 0) lengths[i] = sums[i] / degrees[i];
    }
    return lengths;
}

Particles first_of(const Particles& all, std::size_t count) {
    Particles some;
    some.resize(count);
    some.broken_springs = all.broken_springs;
    for_each_in_parallel(count, [&](std::size_t i) {
        some.id[i] = all.id[i];
        some.object[i] = all.object[i];
        some.mass[i] = all.mass[i];
        some.position[i] = all.position[i];
        some.velocity[i] = all.velocity[i];
        some.density[i] = all.density[i];
        some.air[i] = all.air[i];
    });
    return some;
}

}  // namespace

Particles stirred(const Model& model, std::optional<std::size_t> count) {
    std::mt19937 generator(1);
    const auto noise = [&] { return 2 * double(generator()) / double(std::mt19937::max()) - 1; };
    const auto noisy_vector = [&] {
        Vector vector = Vector::Zero();
        for (int axis = 0; axis < 3; axis += model.dimensions() == 2 ? 2 : 1)
            vector[axis] = noise();
        return vector;
    };
    Particles particles = first_of(model.particles, count.value_or(model.particles.size()));
    const std::size_t fluid = model.fluid_count(particles);
    for (std::size_t i = 0; i < fluid; ++i) {
        // Far enough to bring some particles into contact with the walls.
        const Vector moved =
            particles.position[i] + 0.3 * model.scene.simulation.spacing * noisy_vector();
        if (model.domain.contains(moved)) particles.position[i] = moved;
        particles.velocity[i] += 0.02 * model.numerics.sound_speed * noisy_vector();
        particles.density[i] *= 1 + 0.002 * noise();
        particles.air[i] = air_by_compression(model.numerics, model.compression_of(particles, i));
    }
    // Strains of a few percent, which change about as much in twenty steps.
    const std::vector<double> lengths = local_lengths(model);
    for (std::size_t i = fluid; i < particles.size(); ++i) {
        const std::size_t point = particles.id[i] - model.structure->first_id;
        if (!model.structure->is_free(point)) continue;
        const Vector moved = particles.position[i] + 0.05 * lengths[point] * noisy_vector();
        if (model.holds_solid(moved)) particles.position[i] = moved;
        particles.velocity[i] +=
            0.002 * lengths[point] / model.numerics.solid.stable_step * noisy_vector();
    }
    return particles;
}

}  // namespace springtide
