#include "engine/model/solids/bouncers.hpp"

#include <algorithm>

namespace springtide {
namespace {

// A body that wobbles without leaving the ground presses on it with up to twice its weight.
constexpr double resting_weights = 2;

}  // namespace

double spare_share(const BodyDefinition& body) {
    const double restitution = body.restitution.value_or(default_restitution);
    return (1 - restitution * restitution) / (1 + restitution * restitution);
}

std::vector<BouncingBody> bouncing_bodies(const Model& model) {
    const Structure& structure = *model.structure;
    const SceneDefinition& scene = model.scene;
    std::vector<BouncingBody> found;
    if (scene.walls.empty() && scene.bodies.size() < 2) return found;
    for (std::uint32_t b = 0; b < scene.bodies.size(); ++b) {
        const BodyDefinition& body = scene.bodies[b];
        const SolidObject& object = structure.objects[b];
        bool free = body.model != BodyModel::cloth && spare_share(body) > 0;
        double mass = 0;
        for (std::uint32_t i = object.first; free && i < object.first + object.count; ++i) {
            free = structure.is_free(i);
            mass += structure.mass[i];
        }
        if (!free) continue;
        std::vector<std::uint32_t> surface;
        for (const Facet& facet : part_of(structure.facets, b))
            surface.insert(surface.end(), facet.corners.begin(),
                           facet.corners.begin() + model.dimensions());
        std::ranges::sort(surface);
        surface.erase(std::unique(surface.begin(), surface.end()), surface.end());
        if (surface.empty()) continue;
        found.push_back({b, std::move(surface), spare_share(body),
                         resting_weights * mass * scene.simulation.gravity.norm()});
    }
    return found;
}

}  // namespace springtide
