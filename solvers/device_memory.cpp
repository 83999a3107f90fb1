#include "solvers/device_memory.hpp"

#include <algorithm>

#include "engine/model/contact/contact_geometry.hpp"
#include "engine/model/fluid/flows.hpp"
#include "engine/step/grid_request.hpp"
#include "solvers/contact/body_contact.hpp"
#include "solvers/sph/sph_term.hpp"

namespace springtide {
namespace {

template <class Real>
std::size_t device_bytes(const Model& model) {
    using K = kernels::Source<Real>;
    constexpr std::size_t index = sizeof(std::uint32_t);
    constexpr std::size_t vector = sizeof(typename K::Vec4);
    const Structure& structure = *model.structure;
    const auto cells = std::size_t(choose_cells(grid_for(model)).prod());
    std::size_t bytes = structure.size() * (sizeof(typename K::Home) + 3 * vector +
                                            sizeof(typename K::Tag) + sizeof(typename K::LinkRow)) +
                        structure.springs.list.size() * 2 * (index + sizeof(Real)) +
                        structure.elements.size() * (9 * index + vector) +
                        structure.elastic_cells.size() * (17 * index + 2 * vector) +
                        structure.tetrahedra.size() * (12 * index + 5 * vector) +
                        structure.lattice_cells.size() * (18 * index + vector);
    if (soft_bodies_can_touch(model.scene)) {
        const std::size_t of_a_point =
            sizeof(typename K::SurfacePoint) +
            touches_of_a_point(model.scene) * (2 * vector + 5 * sizeof(typename K::Load));
        bytes +=
            index * cells + structure.facets.size() *
                                (sizeof(typename K::ContactFace) + sizeof(typename K::ListedFace) +
                                 6 * vector + 12 * index + of_a_point / 2);
        // Each inner edge of cloth has a hinge, and touches as a point does.
        if (model.dimensions() == 3) {
            bytes += of_a_point * std::size_t(std::ranges::count(structure.elements,
                                                                 ElementLaw::hinge, &Element::law));
        }
    }
    // A soft surface has a feature for each facet and for each point, which are half as many.
    if (has_shapes_to_touch(model)) {
        bytes += index * structure.size() +
                 structure.facets.size() * 3 / 2 *
                     (sizeof(typename K::Feature) + 7 * sizeof(typename K::TouchMemory) +
                      3 * sizeof(typename K::Load));
    }
    if (model.scene.fluids.empty()) return bytes;

    bytes += 3 * vector * structure.size();
    if (model.numerics.substeps.ringing_gain > 0) bytes += vector * model.body_points();
    // The fluid, the walls and the moving boundary each set their sums apart.
    const std::size_t sums = MOST_SUM_VECTORS * vector * fluid_capacity(model);
    bytes += (model.walls.empty() ? 1 : 2) * sums;
    const std::size_t per_particle =
        2 * (index + 2 * vector + sizeof(typename K::Tag)) + vector + 3 * index +
        sizeof(typename K::FluidState) + 5 * sizeof(Real) +
        (model.numerics.shifts() ? 2 * vector : 0) +
        (model.numerics.viscous_stages > 1 ? 2 * vector + sizeof(Real) : 0) +
        (viscosity_varies(model.scene) ? sizeof(typename K::Viscosity) : 0) +
        (bears_elastic_stress(model.scene) ? 2 * sizeof(typename K::Symmetric) : 0) +
        (model.numerics.corrects_gradient ? 2 * sizeof(typename K::Symmetric) : 0) +
        (model.scene.fluids.size() > 1 ? index : 0) +
        (has_surface_tension(model.scene) ? 3 * vector + sizeof(Real) : 0);
    if (const std::size_t samples = count_boundary_samples(model); samples > 0)
        bytes += samples * (per_particle + vector + 3 * sizeof(typename K::BoundarySample)) +
                 (index + 1) * cells + sums;
    const std::size_t per_wall_particle =
        2 * index + vector + sizeof(typename K::WallSample) + sizeof(typename K::SampleState);
    return bytes + per_particle * fluid_capacity(model) + per_wall_particle * model.walls.size() +
           (2 * index + 1) * cells;
}

}  // namespace

std::size_t estimate_device_bytes(const Model& model, Precision precision, bool tiles) {
    const std::size_t fluid_lists = count_boundary_samples(model) > 0 ? 2 : 1;
    const std::size_t listed =
        (fluid_lists * fluid_capacity(model) >> FLUID_RUN_BITS) + model.walls.size();
    return (precision == Precision::single ? device_bytes<float>(model)
                                           : device_bytes<double>(model)) +
           (tiles ? sizeof(std::uint32_t) * listed : 0);
}

}  // namespace springtide
