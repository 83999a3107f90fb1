// The types that the host shares with the coasting kernel, cuda_coasting.cuh. While nothing is
// close to contact, elastic bodies and cloth feel only their elements and a steady load, so one
// launch can take many of their steps. docs/tuning.md gives the conditions.
#pragma once

#include "kernels/physics/source.hpp"

namespace springtide::kernels {
inline namespace SPRINGTIDE_TARGET {

// The part of the solids that one work-group keeps in shared memory. The work-group integrates the
// points that it owns, and evaluates every element that has one of them. An element on a border is
// therefore evaluated by each patch that it touches, and the points that it has in other patches
// are ghosts. `cells` counts the cells of elastic bodies, and `singles` the elements of elements.h.
struct Patch {
    std::uint32_t first_point, points, own_points;  // Owned points come first, then ghosts.
    std::uint32_t first_cell, cells;
    std::uint32_t first_single, singles;
    // The size of the tile of corner forces. Owned point k sums the entries k, k + own_points, and
    // so on. One extra entry receives the forces on ghosts, and is never read.
    std::uint32_t tile_places;
};

constexpr std::uint32_t most_patches = 160;

// A patch's maxima and fault in one step, encoded as in the fields of Clock.
struct alignas(16) PatchReport {
    std::uint32_t peak_speed, peak_acceleration, peak_stiffening, fault;
};

// The kernel's argument. Its pointers are addresses on the device.
template <class Real>
struct Coast {
    using K = Source<Real>;

    // An element, whose corners are indices into its patch's points.
    template <class Corners, class TilePlaces>
    struct Item {
        Corners corners;
        TilePlaces tile_places;
        std::uint32_t kind;
    };
    using Cell = Item<typename K::ElementCell, typename K::CellTilePlaces>;
    using Single = Item<typename K::Corners, typename K::TilePlaces>;

    // The block size: as large as it can be while a thread has enough registers for a cell's law.
    static constexpr std::uint32_t threads = sizeof(Real) == 4 ? 512 : 256;

    static constexpr std::size_t bytes_of(const Patch& patch) {
        return patch.points * (2 * sizeof(typename K::Vec4) + sizeof(std::uint32_t)) +
               patch.own_points * sizeof(typename K::Home) +
               (patch.tile_places + 1) * sizeof(typename K::Vec3);
    }

    // The particle store's arrays, and what limits the step.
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

    // These are null unless the solids take substeps: see kernels/coupling/substeps.h.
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

    // The buffers through which patches exchange points and reports. Each is double-buffered, so
    // that one half can be written while the other is still being read.
    typename K::Position* passed_positions;
    typename K::Vec4* passed_motions;
    PatchReport* reports;

    // The kernel stops after `most_steps`, or before a step in which a point could move further
    // than `most_travel`.
    std::uint32_t most_steps;
    Real most_travel;  // m
};

}  // namespace SPRINGTIDE_TARGET
}  // namespace springtide::kernels
