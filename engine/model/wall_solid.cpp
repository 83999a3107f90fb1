#include "engine/model/wall_solid.hpp"

#include <fmt/core.h>

#include "engine/model/errors.hpp"
#include "engine/model/numerics.hpp"

namespace springtide {
namespace {

WallSolid solid_of(const WallDefinition& wall, int dimensions, double thickness) {
    WallSolid solid{Region(wall.shape, dimensions), wall.container, thickness,
                    wall.motion != nullptr};
    for (const Direction side : wall.open) {
        if (solid.region.open_face(side.vector()) || (dimensions == 2 && side.axis == 1)) continue;
        throw InputError(wall.place,
                         fmt::format("\"{}\" has no flat face towards {}{} to leave open.",
                                     wall.name, side.sign > 0 ? '+' : '-', "xyz"[side.axis]));
    }
    return solid;
}

}  // namespace

bool WallSolid::contains(const Vector& point, double depth) const {
    const double distance = region.outermost_face(point).distance;
    if (region.beyond_open_face(point, -depth)) return false;
    return container ? distance >= depth && distance < thickness - depth : distance < -depth;
}

std::vector<WallSolid> wall_solids_of(const Scene& scene, std::vector<std::string>& warnings) {
    const double spacing = scene.simulation.spacing;
    std::vector<WallSolid> solids;
    for (const WallDefinition& wall : scene.walls) {
        solids.push_back(
            solid_of(wall, scene.simulation.dimensions, wall_layers_of(scene) * spacing));
        // Each face needs a layer of particles of its own, or fluid passes through.
        if (!wall.container && !scene.fluids.empty() &&
            solids.back().region.thicken_to(2 * spacing)) {
            warnings.push_back(fmt::format(
                "{}: \"{}\" is made {:.3g} m thick, twice the spacing, so that it holds fluid.",
                wall.place, wall.name, 2 * spacing));
        }
    }
    return solids;
}

std::optional<DistanceField> distance_field_of(const WallSolid& /*wall*/, double /*spacing*/,
                                               int /*dimensions*/) {
    return std::nullopt;
}

}  // namespace springtide
