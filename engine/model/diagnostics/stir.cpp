#include "engine/model/diagnostics/stir.hpp"

#include <random>

#include "engine/model/fluid/fluid_laws.hpp"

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

}  // namespace

Particles stirred(const Model& model) {
    std::mt19937 generator(1);
    const auto noise = [&] { return 2 * double(generator()) / double(std::mt19937::max()) - 1; };
    const auto noisy_vector = [&] {
        Vector vector = Vector::Zero();
        for (int axis = 0; axis < 3; axis += model.dimensions() == 2 ? 2 : 1)
            vector[axis] = noise();
        return vector;
    };
    Particles particles = model.particles;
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
