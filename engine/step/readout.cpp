#include "engine/step/readout.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <numeric>

#include "engine/base/in_parallel.hpp"

namespace springtide {
namespace {

// Fewer particles than this are put in order of id by the thread that unpacks them. The device's
// sort would take more launches than they are worth. So are a batch's, whose sorts would not merge.
constexpr std::size_t fewest_sorted_on_device = 32768;

}  // namespace

template <class Real>
struct Readout<Real>::Snapshot {
    template <class Value>
    class Column {
      public:
        Column(ComputeDevice& device, std::size_t size)
            : memory_(device.allocate_pinned((size + 1) * sizeof(Value))) {}
        [[nodiscard]] Value* data() const { return static_cast<Value*>(memory_.get()); }

      private:
        Memory memory_;
    };

    Snapshot(ComputeDevice& device, std::size_t size, std::size_t solids)
        : cells(device, size),
          airs(device, size),
          homes(device, solids),
          positions(device, size + solids),
          motions(device, size + solids),
          tags(device, size + solids) {}

    // The solids follow the `count` particles of fluid.

    Column<std::uint32_t> cells;
    Column<Real> airs;
    Column<typename K::Home> homes;
    Column<typename K::Position> positions;
    Column<typename K::Vec4> motions;
    Column<typename K::Tag> tags;
    std::vector<typename K::Vec4> vorticities;       // of the fluid, if they are wanted
    std::vector<typename K::Viscosity> viscosities;  // the same, if they vary
    std::size_t count = 0;
    typename K::Slab slab{};  // Those beyond it are ghosts.
    bool in_order = false;    // The fluid is in order of id, and not in that of its cells.
    std::atomic<bool> in_use = false;
};

template <class Real>
Readout<Real>::Readout(const Model& model, ParticleStore<Real>& store)
    : model_(model),
      store_(store),
      partials_(store.kernels.device,
                std::clamp<std::size_t>((store.capacity() + store.solids.size()) / 64, 2, 32768)) {}

// The sort works in the store's spare arrays, so it needs almost no memory of its own.
template <class Real>
void Readout<Real>::find_order_of_ids(std::size_t count) {
    if (!sort_) sort_.emplace(store_.kernels.device, store_.capacity());
    auto spare_values = store_.moved.positions.template as<std::uint32_t>();
    sort_->find_order(count, store_.sorted.tags, offsetof(typename K::Tag, id),
                      {store_.arrivals, store_.members}, {store_.moved.cells, spare_values});
}

template <class Real>
template <class Value>
void Readout<Real>::download(const Buffer<Value>& column, const Snapshot& snapshot, Value* to) {
    if (!snapshot.in_order) return column.download(to, snapshot.count);
    static_assert(sizeof(Value) <= sizeof(typename K::Position));
    Buffer<Value> in_order = store_.moved.positions.template as<Value>();
    sort_.value().gather(snapshot.count, store_.members, column, in_order);
    in_order.download(to, snapshot.count);
}

template <class Real>
std::function<Particles()> Readout<Real>::capture(FieldChoice fields) {
    auto free = std::find_if(snapshots_.begin(), snapshots_.end(),
                             [](const auto& one) { return !one->in_use; });
    if (free == snapshots_.end()) {
        free = snapshots_.insert(
            free, std::make_shared<Snapshot>(store_.kernels.device, store_.capacity(),
                                             store_.solids.size()));
    }
    (*free)->in_use = true;
    const std::shared_ptr<Snapshot> snapshot(free->get(),
                                             [](Snapshot* done) { done->in_use = false; });
    const std::size_t count = snapshot->count = store_.count();
    snapshot->slab = store_.slab();
    snapshot->in_order = count >= fewest_sorted_on_device && !store_.kernels.device.info().in_batch;
    if (snapshot->in_order) find_order_of_ids(count);
    download(store_.sorted.cells, *snapshot, snapshot->cells.data());
    download(store_.sorted.positions, *snapshot, snapshot->positions.data());
    download(store_.sorted.motions, *snapshot, snapshot->motions.data());
    download(store_.sorted.tags, *snapshot, snapshot->tags.data());
    snapshot->viscosities.clear();
    for (const auto& field : store_.fields) {
        if (field.name == "air") download(field.values, *snapshot, snapshot->airs.data());
        if (field.name != "viscosity" || !fields.viscosity) continue;
        snapshot->viscosities.resize(count);
        download(field.values.template as<typename K::Viscosity>(), *snapshot,
                 snapshot->viscosities.data());
    }
    snapshot->vorticities.resize(fields.vorticity ? count : 0);
    if (!snapshot->vorticities.empty()) {
        store_.kernels.find_vorticity(count, store_.grid(), store_.starts, store_.sorted.cells,
                                      store_.sorted.positions, store_.sorted.motions,
                                      store_.moved.motions);
        download(store_.moved.motions, *snapshot, snapshot->vorticities.data());
    }
    const SolidPoints<Real>& solids = store_.solids;
    solids.homes.download(snapshot->homes.data(), solids.size());
    solids.positions.download(snapshot->positions.data() + count, solids.size());
    solids.motions.download(snapshot->motions.data() + count, solids.size());
    solids.tags.download(snapshot->tags.data() + count, solids.size());
    return [this, snapshot] { return unpack(*snapshot); };
}

template <class Real>
Particles Readout<Real>::unpack(const Snapshot& snapshot) const {
    // Rows go in order of id, the fluid's first, and close up over the particles that were lost.
    const auto* tags = snapshot.tags.data();
    const auto* positions = snapshot.positions.data();
    std::vector<std::uint32_t> sources(snapshot.count);
    std::iota(sources.begin(), sources.end(), 0U);
    if (snapshot.slab.period != 0)
        std::erase_if(sources, [&](std::uint32_t i) {
            return !K::in_slab(snapshot.slab, snapshot.cells.data()[i]);
        });
    // The device has gone by the first 32 bits of each id.
    const auto id_of = [&](std::uint32_t i) { return K::whole_id(tags[i]); };
    if (!snapshot.in_order || !std::ranges::is_sorted(sources, {}, id_of))
        std::ranges::sort(sources, {}, id_of);
    for (std::size_t i = snapshot.count; i < snapshot.count + store_.solids.size(); ++i) {
        if (positions[i].w != 0) sources.push_back(std::uint32_t(i));
    }
    const std::size_t total = sources.size();

    Particles state;
    state.resize(total);
    if (!snapshot.vorticities.empty()) state.vorticity.resize(total, Vector::Zero());
    if (!snapshot.viscosities.empty()) state.viscosity.resize(total);
    for_each_in_parallel(total, [&](std::size_t row) {
        const std::size_t i = sources[row];
        const auto& motion = snapshot.motions.data()[i];
        state.mass[row] = double(tags[i].mass);
        state.velocity[row] = to_vector(motion);
        if (i >= snapshot.count) {
            state.id[row] = model_.structure->first_id + (i - snapshot.count);
            state.object[row] = tags[i].object;
            state.position[row] =
                store_.layout.point_at(positions[i], snapshot.homes.data()[i - snapshot.count]);
            return;
        }
        state.id[row] = K::whole_id(tags[i]);
        state.object[row] = K::fluid_index(tags[i]);
        state.position[row] = store_.layout.point_at(positions[i], snapshot.cells.data()[i]);
        if (!state.vorticity.empty()) state.vorticity[row] = to_vector(snapshot.vorticities[i]);
        if (!state.viscosity.empty())
            state.viscosity[row] = double(snapshot.viscosities[i].apparent);
        state.air[row] = float(snapshot.airs.data()[i]);
        state.density[row] =
            model_.scene.fluids[state.object[row]].density * (1 + double(motion.w));
    });
    return state;
}

template <class Real>
std::vector<Rates> Readout<Real>::rates() const {
    const std::size_t count = store_.count();
    const auto tags = store_.sorted.tags.download(count);
    const auto forces = store_.forces.sums.download(count);
    std::vector<Rates> rates(model_.id_count());
    for (std::size_t i = 0; i < count; ++i) {
        if (tags[i].id >= rates.size()) rates.resize(tags[i].id + 1);
        rates[tags[i].id] = {to_vector(forces[i]), double(forces[i].w)};
    }
    std::size_t id = model_.structure->first_id;
    for (const auto& force : store_.solids.forces.sums.download())
        rates[id++].force = to_vector(force);
    return rates;
}

template <class Real>
Vector Readout<Real>::centre_of_fluid(std::uint32_t object, std::int64_t id) {
    const auto& particles = store_.sorted;
    const auto items = std::uint32_t(partials_.size() / 2);
    store_.kernels.weigh_fluid(items, items, store_.grid(), store_.slab(), object, id,
                               store_.starts, particles.cells, particles.positions, particles.tags,
                               partials_);
    const auto partials = partials_.download();
    Vector moment = Vector::Zero();
    double mass = 0;
    for (std::size_t k = 0; k < items; ++k) {
        const auto share = double(partials[2 * k].w);
        if (share == 0) continue;
        const Vector units = to_vector(partials[2 * k]) / share;
        const Vector cell = to_vector(partials[2 * k + 1]);
        for (int axis = 0; axis < 3; ++axis)
            moment[axis] += share * store_.layout.coordinate(axis, cell[axis], units[axis]);
        mass += share;
    }
    return model_.ranks->sum(moment) / model_.ranks->sum(mass);
}

template <class Real>
Vector Readout<Real>::position_of(std::uint64_t id) {
    const std::size_t point = id - model_.structure->first_id;
    if (point >= store_.solids.size()) return centre_of_fluid(NO_INDEX, std::int64_t(id));
    const auto position = store_.solids.positions.at(point);
    if (position.w == 0) return Vector::Constant(NAN);
    return store_.layout.point_at(position, store_.solids.homes.at(point));
}

template <class Real>
std::vector<Vector> Readout<Real>::points_of(std::size_t object) const {
    const SolidObject& range = model_.structure->objects[object - model_.scene.fluids.size()];
    std::vector<typename K::Position> positions(range.count);
    std::vector<typename K::Home> homes(range.count);
    store_.solids.positions.download(positions.data(), range.count, range.first);
    store_.solids.homes.download(homes.data(), range.count, range.first);
    std::vector<Vector> points(range.count, Vector::Constant(NAN));
    for (std::size_t k = 0; k < points.size(); ++k) {
        if (positions[k].w != 0) points[k] = store_.layout.point_at(positions[k], homes[k]);
    }
    return points;
}

template <class Real>
Vector Readout<Real>::centre_of(std::size_t object) {
    if (model_.is_fluid(object)) return centre_of_fluid(std::uint32_t(object), -1);
    const SolidObject& points = model_.structure->objects[object - model_.scene.fluids.size()];
    const SolidPoints<Real>& solids = store_.solids;
    // Offsets from a cell in the body keep their digits wherever it has gone.
    const auto origin = solids.homes.at(points.first + points.count / 2);
    store_.kernels.weigh_solids(partials_.size(), std::uint32_t(partials_.size()), store_.grid(),
                                origin, points.first, points.count, solids.homes, solids.positions,
                                solids.tags, partials_);
    Vector moment = Vector::Zero();
    double mass = 0;
    for (const auto& partial : partials_.download()) {
        moment += to_vector(partial);
        mass += double(partial.w);
    }
    return {store_.layout.coordinate(0, origin.x, moment.x() / mass),
            store_.layout.coordinate(1, origin.y, moment.y() / mass),
            store_.layout.coordinate(2, origin.z, moment.z() / mass)};
}

template <class Real>
double Readout<Real>::front(std::size_t fluid, Direction direction) {
    const auto& particles = store_.sorted;
    store_.kernels.find_front(partials_.size(), std::uint32_t(partials_.size()), store_.grid(),
                              std::uint32_t(fluid), to_vec3<Real>(direction.vector()),
                              store_.starts, particles.cells, particles.positions, particles.tags,
                              partials_);
    const double sign = direction.sign;
    double front = std::numeric_limits<double>::quiet_NaN();
    for (const auto& partial : partials_.download()) {
        if (partial.w == 0) continue;
        const double coordinate = store_.layout.coordinate(direction.axis, sign * double(partial.x),
                                                           sign * double(partial.y));
        front = std::fmax(front, sign * coordinate);
    }
    for (const double other : model_.ranks->gather(front)) front = std::fmax(front, other);
    return sign * front;
}

template class Readout<float>;
template class Readout<double>;

}  // namespace springtide
