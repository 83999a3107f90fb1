// What the host and the kernel that coasts have in common. While nothing is near to touching,
// elastic bodies and cloth feel only their elements and a steady load, and one launch can take many
// of their steps. docs/architecture.md says when it does.
#pragma once

#include "kernels/physics/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// A part of the solids that one work-group keeps in its own memory. It moves its own points, and
// works out every element that has one of them, so its neighbours repeat those on the border.
struct Patch {
    std::uint32_t first_point, points, own_points;  // Its own come first.
    std::uint32_t first_cell, cells;
    std::uint32_t first_single, singles;
    // Own point k takes its forces from the tile's places k, k + own_points and so on. One more
    // place takes those on the other points.
    std::uint32_t tile_places;
};

constexpr std::uint32_t most_patches = 160;

// What a patch found in a step, as the fields of Clock.
struct alignas(16) PatchReport {
    std::uint32_t peak_speed, peak_acceleration, peak_stiffening, fault;
};

// The kernel's argument. Its pointers are addresses on the device.
template <class Real>
struct Coast {
    using K = Source<Real>;

    // An element's corners count from its patch's first point.
    template <class Corners, class TilePlaces>
    struct Item {
        Corners corners;
        TilePlaces tile_places;
        std::uint32_t kind;
    };
    using Cell = Item<typename K::ElementCell, typename K::CellTilePlaces>;
    using Single = Item<typename K::Corners, typename K::TilePlaces>;

    // As many as leave a thread enough registers for a cell.
    static constexpr std::uint32_t threads = sizeof(Real) == 4 ? 512 : 256;

    static constexpr std::size_t bytes_of(const Patch& patch) {
        return patch.points * (2 * sizeof(typename K::Vec4) + sizeof(std::uint32_t)) +
               patch.own_points * sizeof(typename K::Home) +
               (patch.tile_places + 1) * sizeof(typename K::Vec3);
    }

    // The store, and the step.
    typename K::Grid grid;
    typename K::Vec3 gravity;
    typename K::StepLimits limits;
    Real speed_limit;
    int bounded;
    std::uint32_t point_count;
    typename K::Clock *clock, *solid_clock;
    const typename K::Tag* tags;
    typename K::Home* homes;
    typename K::Position* positions;
    typename K::Vec4 *motions, *forces;

    // These are null but in substeps, as in kernels/coupling/substeps.h.
    const typename K::Vec4* fluid_loads;
    typename K::Vec4 *travels, *steady_forces;
    Real ringing_gain, ringing_memory;

    // The elements.
    typename K::ElementConstants elements;
    std::uint32_t patch_count;
    std::uint32_t patch_bytes;  // of the largest
    const Patch* patches;
    const std::uint32_t* patch_points;
    const Cell* cells;
    const Single* singles;
    const typename K::CellKind* cell_kinds;
    const typename K::ElementKind* single_kinds;

    // What patches pass to each other. Each has two halves, which take turns.
    typename K::Position* passed_positions;
    typename K::Vec4* passed_motions;
    PatchReport* reports;

    // It stops after so many steps, or before one in which a point could move further.
    std::uint32_t most_steps;
    Real most_travel;  // m
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
