// Vectorised specialisations of the physics, for the instruction set with SPRINGTIDE_VECTOR_BITS.
#include "kernels/backends/cpu/entry.hpp"
#include "kernels/neighbours/simd_walk.hpp"
#include "kernels/solids/cpu_cells.hpp"
#include "kernels/solids/cpu_links.hpp"
#include "kernels/solids/cpu_tetrahedra.hpp"

namespace springtide::kernels {
namespace {

template <class Real>
struct Tuned {
    using K = Source<Real>;
    using real = Real;
    using Work = typename K::Work;
    using Grid = typename K::Grid;
    using Vec3 = typename K::Vec3;
    using Position = typename K::Position;
    using Tag = typename K::Tag;

    static constexpr auto everyone = [](uint /*particle*/) { return true; };

    // It shows which pairs the walk finds.
    static void list_neighbours(Work work, Grid grid, const uint* starts, const uint* /*keys*/,
                                const uint* cells, const Position* positions, const Tag* tags,
                                uint capacity, uint* counts, uint* lists) {
        using fixed_point = typename K::fixed_point;
        SimdTile<Real, 1> tile(grid, starts, {cells, positions});
        const auto fill = [&](std::size_t j, auto record) {
            record[0] = __builtin_bit_cast(real, fixed_point(tags[j].id));
        };
        const uint end = lesser(work.end, starts[grid.cell_count]);
        tile.walk({cells, positions}, work.begin, end, everyone, fill, [&](uint i) {
            const uint own = tags[i].id;
            uint count = 0;
            tile.neighbours(i, [&](Vec3 offset, auto record) {
                const auto id = uint(__builtin_bit_cast(fixed_point, real(record[0])));
                if (id == own || K::dot3(offset, offset) >= RADIUS_UNITS * RADIUS_UNITS) return;
                if (count < capacity) lists[own * capacity + count] = id;
                ++count;
            });
            counts[own] = count;
        });
    }
};

}  // namespace

template <>
Table<CpuEntry> tuned_cpu_kernels<Physics, SPRINGTIDE_VECTOR_BITS>() {
    static constexpr CpuEntry entries[] = {CPU_ENTRY(Tuned, list_neighbours),
                                           CPU_ENTRY(TunedSolids, gather_springs),
                                           CPU_ENTRY(TunedSolids, gather_lattice),
                                           CPU_ENTRY(TunedSolids, gather_records),
                                           CPU_ENTRY(TunedSolids, scatter_springs),
                                           CPU_ENTRY(TunedSolids, load_corners),
                                           CPU_ENTRY(TunedSolids, scatter_elements),
                                           CPU_ENTRY(TunedCells, load_cells),
                                           CPU_ENTRY(TunedCells, scatter_cells),
                                           CPU_ENTRY(TunedTetrahedra, measure_tetrahedra),
                                           CPU_ENTRY(TunedTetrahedra, load_tetrahedra),
                                           CPU_ENTRY(TunedTetrahedra, scatter_tetrahedra)};
    return {entries, std::extent_v<decltype(entries)>};
}

}  // namespace springtide::kernels
