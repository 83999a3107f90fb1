#include "engine/step/halo.hpp"

#include <utility>

#include "engine/base/errors.hpp"
#include "engine/step/particle_store.hpp"

namespace springtide {
namespace {

// In search radii, the thinnest slab whose interior is worked on while messages travel.
constexpr int thinnest_split = 16;

}  // namespace

template <class Real>
Halo<Real>::Strips::Strips(const Kernels<Real>& kernels, std::size_t runs, std::size_t particles)
    : device(kernels.device),
      run_places(device, 4 * runs + 1),
      list(device, particles),
      scan(kernels, std::uint32_t(run_places.size())),
      downloaded(device.allocate_pinned((live + 1) * sizeof(std::uint32_t))) {}

template <class Real>
const std::uint32_t* Halo<Real>::Strips::places() {
    if (std::exchange(waits, false)) device.finish();
    return static_cast<const std::uint32_t*>(downloaded.get());
}

template <class Real>
Halo<Real>::Halo(ParticleStore<Real>& store, Sharing& sharing)
    : store_(store),
      sharing_(sharing),
      device_(store.kernels.device),
      fluid_(store.kernels, runs_of_strip(), store.capacity()),
      exports_{store.arrivals.template as<std::uint32_t>(),
               store.members.template as<std::uint32_t>()},
      export_cells_{store.sorted.cells.template as<std::uint32_t>(),
                    store.keys.template as<std::uint32_t>()} {}

template <class Real>
auto Halo<Real>::numbering(int rank) const -> H::Numbering {
    const auto& grid = store_.grid();
    const auto [axis, first, end] = slabs_.window(rank);
    return {std::uint32_t(std::array{1, grid.x.cells, grid.x.cells * grid.y.cells}[axis]),
            std::uint32_t(end - first), std::uint32_t(first)};
}

template <class Real>
auto Halo<Real>::columns_of(int rank, int margin) const -> H::Columns {
    const int all = slabs_.columns();
    int first = slabs_.seam(rank);
    int end = slabs_.seam(rank + 1);
    if (first == end) return {0, 0, std::uint32_t(all)};
    first = slabs_.periodic() ? first - margin : std::max(first - margin, 0);
    end = slabs_.periodic() ? end + margin : std::min(end + margin, all);
    return {std::uint32_t((first % all + all) % all), std::uint32_t(std::min(end - first, all)),
            std::uint32_t(all)};
}

template <class Real>
auto Halo<Real>::slab(int margin) const -> typename K::Slab {
    const H::Numbering own = numbering(rank_);
    const H::Columns columns = columns_of(rank_, margin);
    const std::uint32_t first = columns.width == 0 ? 0 : columns.first - own.first;
    return {own.stride * own.columns, own.stride * first, own.stride * columns.width, 0, 0};
}

template <class Real>
auto Halo<Real>::rim() const -> typename K::Slab {
    typename K::Slab rim = slab();
    if (high() - low() < thinnest_split * reach()) return rim;
    const std::uint32_t depth = numbering(rank_).stride * std::uint32_t(reach());
    rim.hole_first = mailbox_.neighbour(0) ? depth : 0;
    rim.hole_width = rim.width - rim.hole_first - (mailbox_.neighbour(1) ? depth : 0);
    return rim;
}

template <class Real>
auto Halo<Real>::interior() const -> std::optional<typename K::Slab> {
    const typename K::Slab around = rim();
    if (around.hole_width == 0) return std::nullopt;
    return
        typename K::Slab{around.period, around.first + around.hole_first, around.hole_width, 0, 0};
}

template <class Real>
std::uint32_t Halo<Real>::runs_of_strip() const {
    const auto& grid = store_.grid();
    return std::uint32_t((slabs_.axis() == 1 ? slabs_.ghosts() : grid.y.cells) *
                         (slabs_.axis() == 2 ? slabs_.ghosts() : grid.z.cells));
}

// Each run is a row of cells along x, or a part of one.
template <class Real>
auto Halo<Real>::strip_from(int column, std::uint32_t first_run) const -> H::Strip {
    const auto& grid = store_.grid();
    const H::Numbering own = numbering(rank_);
    const int all = slabs_.columns();
    return {own.stride * (std::uint32_t((column + all) % all) - own.first),
            std::uint32_t(slabs_.axis() == 0 ? slabs_.ghosts() : grid.x.cells),
            std::uint32_t(slabs_.axis() == 1 ? slabs_.ghosts() : grid.y.cells),
            std::uint32_t(grid.x.cells),
            std::uint32_t(grid.x.cells * grid.y.cells),
            first_run};
}

template <class Real>
void Halo<Real>::list(Strips& strips, const Indices& starts) {
    const std::uint32_t runs = runs_of_strip();
    const std::array columns{low(), high() - slabs_.ghosts(), high(), low() - slabs_.ghosts()};
    const auto for_each_strip = [&](const auto& visit) {
        for (std::uint32_t k = 0; k < 4; ++k) {
            if (mailbox_.neighbour(int(k == 1 || k == 2))) visit(strip_from(columns[k], k * runs));
        }
    };
    strips.run_places.clear();
    for_each_strip([&](H::Strip strip) { measure_strip_(runs, strip, starts, strips.run_places); });
    strips.scan(strips.run_places);
    for_each_strip(
        [&](H::Strip strip) { list_strip_(runs, strip, starts, strips.run_places, strips.list); });
    auto* const places = static_cast<std::uint32_t*>(strips.downloaded.get());
    for (std::size_t k = 0; k <= 4; ++k) strips.run_places.queue_download(places[k], k * runs);
    starts.queue_download(places[live], store_.grid().cell_count);
    strips.waits = true;
}

template <class Real>
void Halo<Real>::list_ghosts() {
    list(fluid_, store_.starts);
}

template <class Real>
void Halo<Real>::drop_strays() {
    places_in_use_ = store_.capacity();
    drop_beyond_(store_.capacity(), numbering(rank_), columns_of(rank_, slabs_.ghosts()),
                 store_.moved.cells);
}

template <class Real>
void Halo<Real>::pack(const Cargo::Part& part, H::Packing packing, std::size_t count,
                      const Indices& list, Mailbox::Words& message) const {
    packing.record_words = part.record_words;
    packing.first_word = part.first_word;
    packing.words = part.words;
    pack_words_(count, packing, list, part.records, message);
}

template <class Real>
void Halo<Real>::pack_listed(Mailbox& mailbox, const Cargo& cargo, std::size_t count,
                             const Indices& list) {
    Mailbox::Words& message = mailbox.outbox(count * cargo.words);
    for (std::uint32_t at = 0; const Cargo::Part& part : cargo.parts) {
        pack(part, {0, 0, 0, 1, 0, at, cargo.words}, count, list, message);
        at += part.words;
    }
}

// With no list, the particles go to `first` and those after it.
template <class Real>
void Halo<Real>::unpack(Mailbox& mailbox, Cargo& cargo, std::size_t count, const Indices* list,
                        std::uint32_t first) {
    const Mailbox::Words& message = mailbox.receive();
    for (std::uint32_t at = 0; Cargo::Part & part : cargo.parts) {
        const H::Packing packing{part.record_words,
                                 part.first_word,
                                 part.words,
                                 std::uint32_t(list != nullptr),
                                 first,
                                 at,
                                 cargo.words};
        unpack_words_(count, packing, list != nullptr ? *list : export_counts_, message,
                      part.records);
        at += part.words;
    }
}

template <class Real>
void Halo<Real>::exchange(Strips& strips, Cargo& cargo, const Work& meanwhile, Traffic& traffic) {
    const std::uint32_t* const places = strips.places();
    const auto words_of = [&](int strip) {
        return std::size_t(places[strip + 1] - places[strip]) * cargo.words;
    };
    pack_listed(mailbox_, cargo, places[2], strips.list);
    mailbox_.send({words_of(0), words_of(1)}, {words_of(3), words_of(2)}, traffic);
    if (meanwhile) mailbox_.meanwhile(meanwhile);
    const Stopwatch receiving;
    unpack(mailbox_, cargo, places[4] - places[2], &strips.list, places[2]);
    traffic.seconds += receiving.seconds();
}

template <class Real>
void Halo<Real>::update(Cargo& cargo, const Work& meanwhile) {
    exchange(fluid_, cargo, meanwhile, sharing_.traffic["ghosts"]);
}

template <class Real>
void Halo<Real>::update_walls(const Indices& starts, Cargo& cargo, const Work& meanwhile) {
    if (!walls_)
        walls_.emplace(store_.kernels, runs_of_strip(), starts.at(store_.grid().cell_count));
    if (!std::exchange(walls_listed_, true)) list(*walls_, starts);
    exchange(*walls_, cargo, meanwhile, sharing_.traffic["walls"]);
}

template <class Real>
auto Halo<Real>::list_exports() -> Mailbox::Sides<std::size_t> {
    Mailbox::Sides<H::Importer> to{};
    for (const int side : {0, 1}) {
        // A neighbour on both sides gets all of its particles from the first.
        const std::optional<int> peer = mailbox_.neighbour(side);
        if (peer && (side == 0 || peer != mailbox_.neighbour(0)))
            to[side] = {numbering(*peer), columns_of(*peer, slabs_.ghosts())};
    }
    export_counts_.clear();
    const std::uint32_t run = device_.info().gpu ? 1 : 512;
    const auto particles = std::uint32_t(places_in_use_);
    Launch launch = light_launch((particles + run - 1) / run);
    if (run > 1) launch.batch = 1;
    list_exports_(launch, run, particles, numbering(rank_), to[0], to[1],
                  columns_of(rank_, slabs_.ghosts()), columns_of(rank_, slabs_.ghosts() + 1),
                  store_.moved.cells, export_counts_, exports_[0], export_cells_[0], exports_[1],
                  export_cells_[1]);
    const std::vector<std::uint32_t> counts = export_counts_.download();
    if (counts[2] == 0) return {counts[0], counts[1]};
    throw RunError(
        "The run diverged: a particle has moved by more than the reach of the ghosts in one step. "
        "Try a smaller time_step, or remove it.");
}

template <class Real>
Cargo Halo<Real>::moved_particles(const Indices& cells) const {
    Cargo cargo;
    cargo.add(cells).add(store_.moved.positions).add(store_.moved.motions).add(store_.moved.tags);
    for (const auto& field : store_.fields) cargo.add(field.stashed, field.width);
    return cargo;
}

template <class Real>
void Halo<Real>::migrate() {
    if (slabs_.move()) walls_listed_ = false;
    const Mailbox::Sides<std::size_t> going = list_exports();
    const Stopwatch stopwatch;
    Traffic& traffic = sharing_.traffic["particles"];
    Cargo cargo = moved_particles(store_.moved.cells);
    Mailbox::Words& message = mailbox_.outbox((going[0] + going[1]) * cargo.words);
    for (const int side : {0, 1}) {
        auto at = std::uint32_t(side * going[0] * cargo.words);
        pack({export_cells_[side].template as<std::uint32_t>(), 1, 0, 1},
             {0, 0, 0, 0, 0, at++, cargo.words}, going[side], exports_[side], message);
        for (const Cargo::Part& part : std::span(cargo.parts).subspan(1)) {
            pack(part, {0, 0, 0, 1, 0, at, cargo.words}, going[side], exports_[side], message);
            at += part.words;
        }
    }
    const Mailbox::Sides<std::size_t> coming = mailbox_.swap_counts(going, traffic);
    const std::uint32_t first = fluid_.places()[live];
    if (first + coming[0] + coming[1] + slabs_.sites() > store_.capacity())
        throw RunError(
            "Fluid came into a rank's slab faster than its memory could follow. Give a higher "
            "sph.sound_speed, which must be several times the speed of the flow.");
    places_in_use_ = slabs_.sites() > 0 ? store_.capacity() : first + coming[0] + coming[1];
    mailbox_.send({going[0] * cargo.words, going[1] * cargo.words},
                  {coming[0] * cargo.words, coming[1] * cargo.words}, traffic);
    unpack(mailbox_, cargo, coming[0] + coming[1], nullptr, first);
    traffic.seconds += stopwatch.seconds();
}

template <class Real>
void Halo<Real>::average(Cargo& values, std::size_t first,
                         const std::vector<std::uint32_t>& cells) {
    const Stopwatch stopwatch;
    constexpr std::size_t words = sizeof(Real) / 4;
    const std::size_t count = cells.size();
    // The weights come first, and then each part's rows.
    std::vector<Real> rows(count * (1 + values.words / words));
    const typename K::Slab claimed = slab(1);
    for (std::size_t k = 0; k < count; ++k)
        rows[k] = cells[k] != NO_CELL && K::in_slab(claimed, cells[k]) ? 1 : 0;
    const auto for_each_part = [&](const auto& visit) {
        for (Real* at = rows.data() + count; Cargo::Part & part : values.parts) {
            const std::size_t width = part.words / words;
            visit(part.records.handle(), first * width * sizeof(Real),
                  std::span(at, count * width));
            at += count * width;
        }
    };
    const auto weigh = [&](std::span<Real> part) {
        for (std::size_t k = 0, width = part.size() / count; k < part.size(); ++k)
            part[k] = rows[k / width] > 0 ? part[k] / rows[k / width] : 0;
    };
    for_each_part([&](void* records, std::size_t offset, std::span<Real> part) {
        device_.download(part.data(), records, offset, part.size_bytes());
        weigh(part);
    });
    ranks().add_up(std::span(rows));
    for_each_part([&](void* records, std::size_t offset, std::span<Real> part) {
        weigh(part);
        device_.queue_upload(records, offset, part.data(), part.size_bytes());
    });
    device_.finish();
    sharing_.traffic["solids"] += {rows.size() * sizeof(Real), 1, stopwatch.seconds()};
}

template <class Real>
Halo<Real>::PointLists::PointLists(ComputeDevice& device, const Routes& routes)
    : points(device, 0) {
    std::vector<std::uint32_t> all;
    for (const std::vector<std::uint32_t>& route : routes) {
        counts.push_back(route.size());
        all.insert(all.end(), route.begin(), route.end());
    }
    points = {device, all};
}

template <class Real>
auto Halo<Real>::PointLists::between_all(ComputeDevice& device, Routes owned, int rank)
    -> std::pair<PointLists, PointLists> {
    Routes sent(owned.size(), std::exchange(owned[rank], {}));
    sent[rank].clear();
    return {PointLists(device, sent), PointLists(device, owned)};
}

template <class Real>
void Halo<Real>::exchange_points(Cargo& values, const PointLists& sent,
                                 const PointLists& received) {
    Traffic& traffic = sharing_.traffic["solids"];
    const auto parcels_of = [&](const PointLists& lists) {
        Mailbox::Parcels parcels;
        for (const std::size_t count : lists.counts)
            parcels.push_back({int(parcels.size()), count * values.words});
        return parcels;
    };
    pack_listed(sharing_.with_all, values, sent.points.size(), sent.points);
    sharing_.with_all.send_parcels(parcels_of(sent), parcels_of(received), traffic);
    const Stopwatch stopwatch;
    unpack(sharing_.with_all, values, received.points.size(), &received.points, 0);
    traffic.seconds += stopwatch.seconds();
}

// Every point unpacks the same record.
template <class Real>
void Halo<Real>::clear_points(const Buffer<typename K::Vec4>& values, const Indices& points) {
    constexpr std::uint32_t words = sizeof(typename K::Vec4) / 4;
    zeros_.clear();
    auto records = values.template as<std::uint32_t>();
    unpack_words_(points.size(), H::Packing{words, 0, words, 1, 0, 0, 0}, points, zeros_, records);
}

template <class Real>
void Halo<Real>::agree(typename K::Clock& fluid, typename K::Clock& solids) {
    const Stopwatch stopwatch;
    const auto all = ranks().gather(std::array{fluid, solids});
    for (std::size_t k = 0; k < 2; ++k) {
        typename K::Clock& clock = k == 0 ? fluid : solids;
        clock = all[0][k];
        for (const auto& others : all) {
            for (const auto peak :
                 {&K::Clock::peak_speed, &K::Clock::peak_acceleration, &K::Clock::peak_stiffening,
                  &K::Clock::peak_contact, &K::Clock::unheld, &K::Clock::lost_solids})
                clock.*peak = std::max(clock.*peak, others[k].*peak);
            clock.fault = std::min(clock.fault, others[k].fault);
        }
    }
    sharing_.traffic["step"] += {sizeof all[0], 1, stopwatch.seconds()};
}

template <class Real>
Slabs::Counts Halo<Real>::count_columns() {
    const auto& grid = store_.grid();
    const bool along_x = slabs_.axis() == 0;
    const auto row = std::uint32_t(grid.x.cells);
    const auto rows = std::uint32_t(grid.y.cells);
    const std::uint32_t in_plane = along_x ? row : rows;
    if (in_planes_.size() == 0) in_planes_ = {device_, std::size_t(in_plane) * grid.z.cells};
    count_in_columns_(in_planes_.size(), in_plane, along_x ? 1 : row, along_x ? rows : 1, row,
                      store_.starts, in_planes_);
    Slabs::Counts counts(slabs_.columns());
    const int first = slabs_.window(rank_).first;
    for (std::size_t k = 0; const std::uint32_t count : in_planes_.download()) {
        const int column = first + int(slabs_.axis() == 2 ? k / in_plane : k % in_plane);
        if (column >= low() && column < high()) counts[column] += count;
        ++k;
    }
    return counts;
}

template class Halo<float>;
template class Halo<double>;

}  // namespace springtide
