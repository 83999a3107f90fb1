#include "engine/step/readout.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "engine/model/in_parallel.hpp"

namespace springtide {

template <class Real>
struct Readout<Real>::Snapshot {
    template <class Value>
    class Column {
      public:
        Column(Device& device, std::size_t size)
            : memory_(device.allocate_pinned((size + 1) * sizeof(Value))) {}
        [[nodiscard]] Value* data() const { return static_cast<Value*>(memory_.get()); }

      private:
        Memory memory_;
    };

    Snapshot(Device& device, std::size_t size, std::size_t solids)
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
    std::size_t count = 0;
    std::atomic<bool> in_use = false;
};

template <class Real>
Readout<Real>::Readout(const Model& model, const ParticleStore<Real>& store)
    : model_(model),
      store_(store),
      partials_(store.kernels.device,
                std::clamp<std::size_t>((store.capacity() + store.solids.size()) / 64, 1, 32768)),
      fewer_partials_(store.kernels.device, std::min<std::size_t>(partials_.size(), 512)) {}

template <class Real>
std::function<Particles()> Readout<Real>::capture() {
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
    store_.sorted.cells.download(snapshot->cells.data(), count);
    store_.sorted.positions.download(snapshot->positions.data(), count);
    store_.sorted.motions.download(snapshot->motions.data(), count);
    store_.sorted.tags.download(snapshot->tags.data(), count);
    for (const auto& field : store_.fields) {
        if (field.name == "air") field.values.download(snapshot->airs.data(), count);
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
    const std::size_t count = snapshot.count + store_.solids.size();
    const auto lost = [&](std::size_t i) { return i >= snapshot.count && positions[i].w == 0; };
    std::size_t fluid_ids = 0;
    for (std::size_t i = 0; i < snapshot.count; ++i)
        fluid_ids = std::max<std::size_t>(fluid_ids, tags[i].id + 1);
    const auto rank = [&](std::size_t i) {
        return i < snapshot.count ? tags[i].id : fluid_ids + (i - snapshot.count);
    };
    std::vector<std::uint32_t> row_of(fluid_ids + store_.solids.size() + 1);
    for (std::size_t i = 0; i < count; ++i) row_of[rank(i)] = lost(i) ? 0 : 1;
    std::exclusive_scan(row_of.begin(), row_of.end(), row_of.begin(), 0U);

    Particles state;
    state.resize(row_of.back());
    for_each_in_parallel(count, [&](std::size_t i) {
        if (lost(i)) return;
        const std::uint32_t row = row_of[rank(i)];
        const auto& motion = snapshot.motions.data()[i];
        state.id[row] = tags[i].id;
        state.object[row] = tags[i].object;
        state.mass[row] = double(tags[i].mass);
        state.velocity[row] = to_vector(motion);
        if (i >= snapshot.count) {
            state.position[row] =
                store_.layout.point_at(positions[i], snapshot.homes.data()[i - snapshot.count]);
            return;
        }
        state.position[row] = store_.layout.point_at(positions[i], snapshot.cells.data()[i]);
        state.air[row] = float(snapshot.airs.data()[i]);
        state.density[row] = model_.scene.fluids[tags[i].object].density * (1 + double(motion.w));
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
Vector Readout<Real>::position_of(std::uint32_t id) const {
    const std::size_t point = id - model_.structure->first_id;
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
    return sign * front;
}

template <class Real>
Vector Readout<Real>::sum(const Buffer<typename K::Vec4>& values) {
    const auto fold = [&](const auto& from, auto& into) {
        store_.kernels.sum_vectors(into.size(), std::uint32_t(into.size()),
                                   std::uint32_t(from.size()), from, into);
    };
    fold(values, partials_);
    fold(partials_, fewer_partials_);
    Vector total = Vector::Zero();
    for (const auto& partial : fewer_partials_.download()) total += to_vector(partial);
    return total;
}

template class Readout<float>;
template class Readout<double>;

}  // namespace springtide
