// Turns a scene's bodies and networks into points, springs, elements and facets.
#pragma once

#include "engine/model/model.hpp"

namespace springtide {

// Sets `model.structure`, and appends its points to the particles. The walls must be in place.
void sample_solids(Model& model);

// About how many points and springs or elements the bodies have, found without sampling.
struct BodyEstimate {
    double points = 0;
    double bytes = 0;  // on the host, while they are set up
};
BodyEstimate estimate_bodies(const SceneDefinition& scene);

// Each of these appends one body to the structure, whose last object is already that body's.
void add_volume_body(Model& model, std::uint32_t body, Structure& structure);
void add_cloth(const Model& model, std::uint32_t body, Structure& structure);

// These complete the last body, whose points are in place.
class CellMesh;
void add_rigid_body(const Model& model, std::uint32_t body, const CellMesh& mesh,
                    Structure& structure);
void add_cell_samples(const Model& model, std::uint32_t body, const CellMesh& mesh,
                      Structure& structure);
void add_sheet_samples(const Model& model, std::uint32_t body, Structure& structure);

// Cloth takes no room. Fluid that starts too near it steps aside.
void part_fluid_from_sheets(Model& model);

}  // namespace springtide
