#include "engine/step/particle_store.hpp"

#include <numeric>

#include "engine/base/in_parallel.hpp"
#include "kernels/core/sort_of_few.hpp"

namespace springtide {

template <class Real>
ParticleStore<Real>::ParticleStore(ComputeDevice& device, const GridRequest& request,
                                   std::size_t count, std::size_t solid_count)
    : kernels{device},
      layout(request),
      sorted(device, count),
      moved(device, count),
      arrivals(device, count),
      members(device, count),
      starts(device, count > 0 || solid_count == 0 ? grid().cell_count + 1 : 1),
      keys(device, count + spare_keys),
      forces(kernels, count),
      fields(device, count),
      solids(kernels, solid_count, count > 0),
      scan_(kernels, std::uint32_t(starts.size())) {
    starts.clear();
    keys.clear();
}

template <class Real>
ParticleStore<Real>::ParticleStore(ComputeDevice& device, const GridRequest& request,
                                   const std::vector<Vector>& points,
                                   const std::vector<Vec4>& motions, const std::vector<Tag>& tags)
    : ParticleStore(device, request, points.size(), 0) {
    load(points, motions, tags);
}

template <class Real>
void ParticleStore<Real>::load(std::span<const Vector> points, const std::vector<Vec4>& motions,
                               const std::vector<Tag>& tags) {
    auto cells = large_vector<std::uint32_t>(capacity(), NO_CELL);
    auto positions = large_vector<Position>(points.size());
    for_each_in_parallel(points.size(), [&](std::size_t i) {
        const auto place = layout.place_of(points[i]);
        cells[i] = place.cell;
        positions[i] = place.position;
    });
    moved.cells.upload(cells);
    moved.positions.upload(positions);
    moved.motions.upload(motions);
    moved.tags.upload(tags);

    sort();
    for (auto& field : fields) field.reset();
}

template <class Real>
void ParticleStore<Real>::load_field(std::string_view name, const std::vector<Real>& values) {
    for (auto& field : fields) {
        if (field.name != name) continue;
        field.stashed.upload(values);
        place(field);
    }
}

template <class Real>
void ParticleStore<Real>::sort() {
    stash_fields();
    if (halo) halo->drop_strays();
    sort_stashed();
}

template <class Real>
void ParticleStore<Real>::migrate_and_sort() {
    stash_fields();
    if (halo) halo->migrate();
    sort_stashed();
}

template <class Real>
void ParticleStore<Real>::stash_fields() {
    for (auto& field : fields) {
        if (field.carried && !field.rides)
            kernels.stash_field(capacity(), grid().cell_count, starts, field.width,
                                Real(field.initial), field.values, field.stashed);
    }
}

template <class Real>
void ParticleStore<Real>::sort_stashed() {
    if (capacity() == 0) return;
    const auto reorder_with = [&](const auto& kernel, Launch launch, auto&&... first_arguments) {
        kernel(launch, first_arguments..., starts, members, moved.cells, moved.positions,
               moved.motions, moved.tags, sorted.cells, sorted.positions, sorted.motions,
               sorted.tags, keys, fields.riders(), fields.rider(0).stashed, fields.rider(1).stashed,
               fields.rider(0).values, fields.rider(1).values);
    };
    using Few = kernels::SortOfFew<Real>;
    const DeviceInfo& device = kernels.device.info();
    const auto blocks = std::size_t(device.units);
    if (capacity() <= device.few_particles && starts.size() <= blocks * Few::most_cells) {
        const Kernel<decltype(Few::sort_few)> sort_few(
            kernels.device, kernels::program<kernels::Physics>(), "sort_few", kernels.precision);
        reorder_with(sort_few, blocks * Few::threads, std::uint32_t(capacity()), grid().cell_count);
    } else {
        starts.clear();
        kernels.count_cells(places_in_use(), moved.cells, starts, arrivals);
        scan_(starts);
        kernels.list_cell_members(places_in_use(), moved.cells, starts, arrivals, members);
        reorder_with(kernels.reorder, places_in_use());
    }
    for (auto& field : fields) {
        if (field.carried && !field.rides) place(field);
    }
    if (halo) halo->list_ghosts();
}

template <class Real>
void ParticleStore<Real>::place(typename FluidFields<Real>::Field& field) {
    kernels.place_field(capacity(), starts, moved.cells, moved.tags, sorted.tags, field.width,
                        field.stashed, field.values);
}

template <class Real>
auto ParticleStore<Real>::make_fixed_layer(const std::vector<Vector>& points,
                                           const std::vector<Real>& values) -> FixedLayer {
    auto places = large_vector<typename GridLayout<Real>::Place>(points.size());
    for_each_in_parallel(points.size(),
                         [&](std::size_t i) { places[i] = layout.place_of(points[i]); });
    auto firsts = large_vector<std::uint32_t>(grid().cell_count + 1);
    for (const auto& place : places) {
        if (place.cell != NO_CELL) ++firsts[place.cell];
    }
    // Filling each cell from its end leaves its start behind.
    std::inclusive_scan(firsts.begin(), firsts.end(), firsts.begin());
    std::vector<std::uint32_t> order(firsts.back());
    std::vector<std::uint32_t> cells(order.size());
    std::vector<std::uint32_t> fixed_keys(order.size() + spare_keys);
    std::vector<Position> positions(order.size());
    for (std::size_t i = points.size(); i-- > 0;) {
        if (places[i].cell == NO_CELL) continue;
        const std::uint32_t arrival = --firsts[places[i].cell];
        order[arrival] = std::uint32_t(i);
        cells[arrival] = places[i].cell;
        positions[arrival] = places[i].position;
        positions[arrival].w = values[i];
        fixed_keys[arrival] = K::key_of(positions[arrival]);
    }

    ComputeDevice& device = kernels.device;
    FixedLayer layer{{device, firsts},    {device, fixed_keys},        {device, cells},
                     {device, positions}, {device, grid().cell_count}, std::move(order)};
    kernels.mark_near_cells(grid().cell_count, grid(), layer.starts, layer.near);
    return layer;
}

template class ParticleStore<float>;
template class ParticleStore<double>;

}  // namespace springtide
