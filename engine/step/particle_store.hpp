// The particles on a device, and the one grid that they share. It knows nothing of any solver.
#pragma once

#include "engine/compute/scan.hpp"
#include "engine/step/fluid_fields.hpp"
#include "engine/step/halo.hpp"
#include "engine/step/solid_points.hpp"

namespace springtide {

// Keys are read up to sixteen at a time, so a search may look a little past the last one.
constexpr std::size_t spare_keys = 16;

template <class Real>
class ParticleStore {
  public:
    using K = kernels::Source<Real>;
    using Position = typename K::Position;
    using Vec4 = typename K::Vec4;
    using Tag = typename K::Tag;

    // A motion is a velocity and one number that belongs to the particle's solver.
    struct Arrays {
        Arrays(ComputeDevice& device, std::size_t count)
            : cells(device, count),
              positions(device, count),
              motions(device, count),
              tags(device, count) {}
        Buffer<std::uint32_t> cells;
        Buffer<Position> positions;
        Buffer<Vec4> motions;
        Buffer<Tag> tags;
    };

    // Particles that never move: a second layer on the same grid, sorted once.
    struct FixedLayer {
        Buffer<std::uint32_t> starts;
        Buffer<std::uint32_t> keys;
        Buffer<std::uint32_t> cells;
        Buffer<Position> positions;
        Buffer<std::uint8_t> near;         // 1 for each cell within reach of one of them
        std::vector<std::uint32_t> order;  // on the host: the index that each was given at
    };

    // With room for so many particles that are sorted, and so many points of solids.
    ParticleStore(ComputeDevice& device, const GridRequest& request, std::size_t count,
                  std::size_t solid_count);
    // With these particles loaded, and no solids.
    ParticleStore(ComputeDevice& device, const GridRequest& request,
                  const std::vector<Vector>& points, const std::vector<Vec4>& motions,
                  const std::vector<Tag>& tags);

    // Fills and sorts it. Every id must be different. Points outside the domain are left out.
    void load(std::span<const Vector> points, const std::vector<Vec4>& motions,
              const std::vector<Tag>& tags);

    // Straight after load(), gives a carried field its values, in the order of those points.
    void load_field(std::string_view name, const std::vector<Real>& values);

    // Brings `moved` back into `sorted`, with the fields that are carried, and fills `starts`.
    void sort();
    // The same within a step, in which particles may pass from one rank to another.
    void migrate_and_sort();

    // `values` become the positions' w.
    FixedLayer make_fixed_layer(const std::vector<Vector>& points, const std::vector<Real>& values);

    [[nodiscard]] const typename K::Grid& grid() const { return layout.grid(); }
    [[nodiscard]] const typename K::Grid& whole_grid() const { return layout.whole_grid(); }
    // The cells whose particles it owns, with so many columns more on each side.
    [[nodiscard]] typename K::Slab slab(int margin = 0) const {
        return halo ? halo->slab(margin) : typename K::Slab{};
    }
    // Gives any ghosts their owners' values in these buffers.
    template <class... Values>
    void update_ghosts(const Buffer<Values>&... values) const {
        if (halo) halo->update(values...);
    }
    [[nodiscard]] std::size_t capacity() const { return sorted.tags.size(); }
    // A kernel need not look beyond so many. It is less only for a rank, which has room to spare.
    [[nodiscard]] std::size_t places_in_use() const {
        return halo ? halo->places_in_use() : capacity();
    }
    // How many are still in the domain, ghosts included. They come first in `sorted`. This waits
    // for the device.
    [[nodiscard]] std::size_t count() const {
        return capacity() == 0 ? 0 : starts.at(grid().cell_count);
    }

    const Kernels<Real> kernels;
    const GridLayout<Real> layout;
    Arrays sorted;
    // These three are free for any use between a sort and the next drift.
    Arrays moved;
    Buffer<std::uint32_t> arrivals;
    Buffer<std::uint32_t> members;
    Buffer<std::uint32_t> starts;
    Buffer<std::uint32_t> keys;  // of the sorted positions
    Accumulator<Real> forces;    // a force, and the rate of the motion's w
    FluidFields<Real> fields;
    SolidPoints<Real> solids;
    std::unique_ptr<Halo<Real>> halo;  // null unless several ranks share the fluid

  private:
    void stash_fields();
    void sort_stashed();
    void place(typename FluidFields<Real>::Field& field);

    Scan<Real> scan_;
};

}  // namespace springtide
