#include "engine/step/saved_store.hpp"

#include <algorithm>
#include <numeric>

namespace springtide {
namespace {

// Fixed-point units mean the same on two grids if these are equal.
template <class Real>
std::vector<double> marks_of(const GridLayout<Real>& layout) {
    const auto& grid = layout.whole_grid();
    std::vector<double> marks{double(sizeof(Real)), layout.units_per_metre()};
    int index = 0;
    for (const auto& axis : {grid.x, grid.y, grid.z})
        marks.insert(marks.end(),
                     {layout.coordinate(index++, 0, 0), double(axis.width), double(axis.cells)});
    return marks;
}

template <class Real>
bool on_same_grid(const SavedState& state, const GridLayout<Real>& layout) {
    return state.has("grid") && state.get<double>("grid") == marks_of(layout);
}

template <class Real>
using FixedPoint = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

}  // namespace

template <class Real>
void SavedStore<Real>::put_places(SavedState& state, const std::string& group,
                                  const GridLayout<Real>& layout, const Places& places) {
    std::vector<double> points(3 * places.size());
    std::vector<std::uint32_t> cells(points.size());
    std::vector<FixedPoint<Real>> units(points.size());
    for (std::size_t k = 0; k < places.size(); ++k) {
        const auto& [home, position] = places[k];
        const Vector point = layout.point_at(position, home);
        std::ranges::copy(std::array{point.x(), point.y(), point.z()}, &points[3 * k]);
        std::ranges::copy(std::array{home.x, home.y, home.z}, &cells[3 * k]);
        std::ranges::copy(std::array{position.x, position.y, position.z}, &units[3 * k]);
    }
    state.put(group + "/position", std::move(points), 3);
    state.put(group + "/cell", std::move(cells), 3);
    state.put(group + "/ticks", std::move(units), 3);
    state.put("grid", marks_of(layout));
}

template <class Real>
auto SavedStore<Real>::get_places(const SavedState& state, const std::string& group,
                                  const GridLayout<Real>& layout, std::size_t count) -> Places {
    Places places(count);
    if (!on_same_grid(state, layout)) {
        const std::vector<Vector> points = state.get_vectors(group + "/position", count);
        for (std::size_t k = 0; k < count; ++k)
            std::tie(places[k].home, places[k].position) = layout.home_of(points[k]);
        return places;
    }
    const auto cells = state.get<std::uint32_t>(group + "/cell", 3 * count);
    const auto units = state.get<FixedPoint<Real>>(group + "/ticks", 3 * count);
    for (std::size_t k = 0; k < count; ++k) {
        places[k] = {{int(cells[3 * k]), int(cells[3 * k + 1]), int(cells[3 * k + 2]), 0},
                     {units[3 * k], units[3 * k + 1], units[3 * k + 2], 0}};
    }
    return places;
}

template <class Real>
void SavedStore<Real>::save(const ParticleStore<Real>& store, SavedState& state) {
    const std::size_t count = store.count();
    const auto cells = store.sorted.cells.download(count);
    const auto positions = store.sorted.positions.download(count);
    const auto motions = store.sorted.motions.download(count);
    const auto tags = store.sorted.tags.download(count);
    Places places(count);
    std::vector<std::uint64_t> ids(count);
    std::vector<std::uint32_t> objects(count);
    std::vector<Real> masses(count);
    std::vector<Real> compressions(count);
    for (std::size_t i = 0; i < count; ++i) {
        places[i] = {K::home_of_cell(store.grid(), K::locate(store.grid(), {}, cells[i])),
                     positions[i]};
        ids[i] = K::whole_id(tags[i]);
        objects[i] = K::fluid_index(tags[i]);
        masses[i] = tags[i].mass;
        compressions[i] = motions[i].w;
    }
    put_places(state, "fluid", store.layout, places);
    state.put("fluid/id", std::move(ids));
    state.put("fluid/object", std::move(objects));
    state.put("fluid/mass", std::move(masses));
    state.put("fluid/compression", std::move(compressions));
    put_rows(state, "fluid/velocity", motions, 3);
    put_rows(state, "fluid/force", store.forces.sums.download(count), 3);
    for (const auto& field : store.fields) {
        const std::size_t columns = field.saved_columns;
        if (columns == 0) continue;
        const std::vector<Real> values = field.values.download(count * field.width);
        std::vector<Real> rows(count * columns);
        for (std::size_t i = 0; i < count; ++i)
            std::copy_n(&values[i * field.width], columns, &rows[i * columns]);
        state.put("fluid/" + field.name, std::move(rows), columns);
    }
    if (store.halo) {
        Routes owned(1);
        const auto slab = store.slab();
        for (std::uint32_t i = 0; i < count; ++i) {
            if (K::in_slab(slab, cells[i])) owned[0].push_back(i);
        }
        send_rows(Ranks::alone(), owned, state);
    }
    save_solids(store, state);
}

template <class Real>
void SavedStore<Real>::save_solids(const ParticleStore<Real>& store, SavedState& state) {
    const SolidPoints<Real>& solids = store.solids;
    const auto homes = solids.homes.download();
    const auto positions = solids.positions.download();
    Places places(solids.size());
    std::vector<std::uint32_t> lost;
    for (std::uint32_t i = 0; i < solids.size(); ++i) {
        places[i] = {homes[i], positions[i]};
        if (positions[i].w == 0) lost.push_back(i);
    }
    put_places(state, "solids", store.layout, places);
    state.put("solids/lost", std::move(lost));
    put_rows(state, "solids/velocity", solids.motions.download(), 3);
    put_rows(state, "solids/force", solids.forces.sums.download(), 3);
}

template <class Real>
SavedStore<Real>::SavedStore(const Model& model, ParticleStore<Real>& store,
                             const SavedState& state)
    : state_(state) {
    restore_fluid(model, store);
    restore_fields(store);
    lost_solids_ = restore_solids(model, store, state);
}

template <class Real>
void SavedStore<Real>::restore_fluid(const Model& model, ParticleStore<Real>& store) {
    const auto ids = state_.get<std::uint64_t>("fluid/id");
    const std::size_t count = saved_rows_ = ids.size();
    std::vector<std::uint32_t> by_id(count);
    std::iota(by_id.begin(), by_id.end(), 0);
    const auto id_of = [&](std::uint32_t row) { return ids[row]; };
    std::ranges::sort(by_id, {}, id_of);
    if (count > store.capacity() || std::ranges::adjacent_find(by_id, {}, id_of) != by_id.end() ||
        (count > 0 && ids[by_id.back()] >> (64 - FLUID_BITS) != 0))
        throw StateError("fluid/id");

    const auto objects = state_.get_indices("fluid/object", model.scene.fluids.size(), count);
    const auto masses = state_.get<Real>("fluid/mass", count);
    const auto compressions = state_.get<Real>("fluid/compression", count);
    auto motions = get_rows<typename K::Vec4>(state_, "fluid/velocity", count, 3);
    std::vector<typename K::Tag> tags(count);
    for (std::size_t i = 0; i < count; ++i) {
        motions[i].w = compressions[i];
        tags[i] = K::fluid_tag(masses[i], std::int64_t(ids[i]), objects[i]);
    }
    if (on_same_grid(state_, store.layout)) {
        std::vector<std::uint32_t> cells(store.capacity(), NO_CELL);
        std::vector<typename K::Position> positions;
        positions.reserve(count);
        for (const auto& [home, position] : get_places(state_, "fluid", store.layout, count)) {
            cells[positions.size()] = store.layout.cell_of(home);
            if (cells[positions.size()] == NO_CELL) throw StateError("fluid/cell");
            positions.push_back(position);
        }
        store.moved.cells.upload(cells);
        store.moved.positions.upload(positions);
        store.moved.motions.upload(motions);
        store.moved.tags.upload(tags);
        store.sort();
    } else {
        store.load(state_.get_vectors("fluid/position", count), motions, tags);
    }
    for (const auto& tag : store.sorted.tags.download(store.count())) {
        const auto row = std::uint32_t(rows_.size());
        const auto id = std::uint64_t(K::whole_id(tag));
        rows_.push_back(ids[row] == id ? row : *std::ranges::lower_bound(by_id, id, {}, id_of));
    }
}

template <class Real>
std::uint32_t SavedStore<Real>::restore_solids(const Model& model, ParticleStore<Real>& store,
                                               const SavedState& state) {
    SolidPoints<Real>& solids = store.solids;
    const std::size_t count = solids.size();
    const Places places = get_places(state, "solids", store.layout, count);
    auto motions = get_rows<typename K::Vec4>(state, "solids/velocity", count, 3);
    std::vector<typename K::Home> homes(count);
    std::vector<typename K::Position> positions(count);
    for (std::size_t i = 0; i < count; ++i) {
        homes[i] = places[i].home;
        positions[i] = places[i].position;
        positions[i].w = 1;
        motions[i].w = model.structure->is_free(i) ? 1 : 0;
    }
    const std::vector<std::uint32_t> lost = state.get_indices("solids/lost", count);
    for (const std::uint32_t i : lost) {
        positions[i].w = 0;
        motions[i] = K::zero4();
    }
    solids.homes.upload(homes);
    solids.positions.upload(positions);
    solids.motions.upload(motions);
    solids.forces.sums.upload(get_rows<typename K::Vec4>(state, "solids/force", count, 3));
    return std::uint32_t(lost.size());
}

template <class Real>
std::vector<Real> SavedStore<Real>::sorted_rows(const std::string& name, std::size_t columns,
                                                std::size_t width, Real rest) const {
    const auto saved = state_.get<Real>(name, saved_rows_ * columns);
    std::vector<Real> sorted(rows_.size() * width, rest);
    for (std::size_t i = 0; i < rows_.size(); ++i)
        std::copy_n(&saved[rows_[i] * columns], columns, &sorted[i * width]);
    return sorted;
}

template <class Real>
void SavedStore<Real>::restore_fields(ParticleStore<Real>& store) const {
    store.forces.sums.template as<Real>().upload(sorted_rows("fluid/force", 3, 4, 0));
    for (auto& field : store.fields) {
        if (field.saved_columns == 0 && !field.carried) continue;
        const std::string name = "fluid/" + field.name;
        if (field.saved_columns > 0 && state_.has(name)) {
            field.values.upload(
                sorted_rows(name, field.saved_columns, field.width, Real(field.initial)));
        } else {
            field.reset();
        }
    }
}

template class SavedStore<float>;
template class SavedStore<double>;

}  // namespace springtide
