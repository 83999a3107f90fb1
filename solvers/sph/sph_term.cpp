#include "solvers/sph/sph_term.hpp"

#include "engine/model/in_parallel.hpp"
#include "solvers/sph/constants.hpp"

namespace springtide {
namespace {

template <class Real>
auto fluids_of(const Model& model) {
    std::vector<typename kernels::Source<Real>::Fluid> fluids;
    fluids.reserve(model.scene.fluids.size());
    for (const FluidDefinition& fluid : model.scene.fluids) {
        fluids.push_back({Real(fluid.density), Real(fluid.density * fluid.viscosity),
                          Real(1 / (fluid.density * model.mean_volume))});
    }
    return fluids;
}

// The layer of one wall, or of all that stand still. Its order is among the model's wall particles.
template <class Real>
auto layer_of(const Model& model, ParticleStore<Real>& store,
              std::optional<std::size_t> only = {}) {
    std::vector<Vector> points;
    std::vector<Real> volumes;
    std::vector<std::uint32_t> indices;
    if (!only) reserve_in_parallel(points, model.walls.size());
    for (std::uint32_t k = 0; k < model.walls.size(); ++k) {
        const WallParticle& particle = model.walls[k];
        if (model.solids[particle.wall].moves || (only && particle.wall != *only)) continue;
        points.push_back(particle.position);
        volumes.push_back(Real(particle.volume / model.mean_volume));
        indices.push_back(k);
    }
    auto layer = store.make_fixed_layer(points, volumes);
    for (std::uint32_t& index : layer.order) index = indices[index];
    return layer;
}

template <class Real>
auto samples_of(const Model& model, const std::vector<std::uint32_t>& order,
                double ticks_per_metre) {
    using K = kernels::Source<Real>;
    std::vector<typename K::WallSample> samples;
    reserve_in_parallel(samples, order.size());
    for (const std::uint32_t index : order) {
        const WallParticle& particle = model.walls[index];
        samples.push_back(
            wall_sample<Real>(model.scene.walls[particle.wall], particle, ticks_per_metre));
    }
    return samples;
}

}  // namespace

template <class Real>
SphTerm<Real>::SphTerm(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks)
    : model_(model),
      store_(store),
      tracks_(tracks),
      kernels_(store.kernels),
      constants_(sph_constants<Real>(model, numerics_, store.layout.ticks_per_metre())),
      fluids_(kernels_.device, fluids_of<Real>(model)),
      states_(kernels_.device, store.capacity()),
      walls_(layer_of(model, store)),
      wall_samples_(kernels_.device,
                    samples_of<Real>(model, walls_.order, store.layout.ticks_per_metre())),
      wall_pressures_(kernels_.device, walls_.order.size()) {
    wall_pressures_.clear();
    if (count_boundary_samples(model) > 0)
        boundary_.emplace(model, store, tracks, constants_, fluids_, states_);
    if (has_surface_tension(model.scene)) tension_.emplace(model, store, constants_, fluids_);
    if constexpr (std::is_same_v<Real, float>) {
        if (!Teams::serve(kernels_.device, store.grid(), constants_)) return;
        teams_.emplace(Teams::Subject{model, numerics_, store, constants_, fluids_, states_,
                                      tracks.head(), walls_, wall_samples_, wall_pressures_,
                                      boundary()});
    }
}

template <class Real>
template <class Visit>
void SphTerm<Real>::for_each_layer(Visit visit) {
    visit(0, walls_.near, store_.starts, store_.keys, store_.sorted);
    if (!walls_.order.empty()) visit(1, walls_.near, walls_.starts, walls_.keys, walls_);
    if (!boundary_) return;
    const ParticleStore<Real>& layer = boundary_->layer();
    visit(1, boundary_->near(), layer.starts, layer.keys, layer.sorted);
}

template <class Real>
SumRange SphTerm<Real>::sum_range() const {
    // A term that could take a particle to a quarter of the speed limit, or squeeze it tenfold, in
    // the time that sound takes to cross it, belongs to a run that has diverged. Long before dozens
    // of terms are that large, the density has raised a fault.
    const double crossing = numerics_.smoothing_length / numerics_.fastest_sound;
    double heaviest = 0;
    for (const FluidDefinition& fluid : model_.scene.fluids)
        heaviest = std::max(heaviest, fluid.density * model_.mean_volume);
    return {.force = heaviest * numerics_.speed_limit / (4 * crossing),
            .rate = 10 / (crossing * double(constants_.compression)),
            .terms = 63};
}

template <class Real>
void SphTerm<Real>::use(Accumulate accumulate) {
    store_.forces.use(accumulate, sum_range());
    if (boundary_) boundary_->use(accumulate, sum_range());
}

template <class Real>
void SphTerm<Real>::set_numerics(const Numerics& numerics) {
    numerics_ = numerics;
    constants_ = sph_constants<Real>(model_, numerics_, store_.layout.ticks_per_metre());
    store_.forces.use(store_.forces.strategy(), sum_range());
    if (boundary_) boundary_->set_numerics(numerics_, sum_range());
}

template <class Real>
void SphTerm<Real>::add_forces(Clock& clock) {
    if (in_teams()) {
        meet_pairs_in_teams(clock, false);
    } else {
        meet_pairs(clock);
    }
    if (tension_) tension_->add_forces([&](auto visit) { for_each_layer(visit); });
}

template <class Real>
bool SphTerm<Real>::set_forces_and_kick(Clock& clock) {
    if (!in_teams() || tension_) return false;
    meet_pairs_in_teams(clock, true);
    return true;
}

template <class Real>
void SphTerm<Real>::first_pass(Clock& clock, const Work& walls, const Work& fluid) {
    const Work both = [&] { kernels_.device.overlap(walls, fluid); };
    boundary_ ? boundary_->add_squeeze_beside(clock, both) : both();
}

template <class Real>
void SphTerm<Real>::second_pass(Clock& clock, const Work& walls, const Work& fluid) {
    const Work both = [&] { kernels_.device.overlap(walls, fluid); };
    boundary_ ? boundary_->add_forces_beside(clock, both) : both();
}

template <class Real>
void SphTerm<Real>::meet_pairs_in_teams([[maybe_unused]] Clock& clock,
                                        [[maybe_unused]] bool alone) {
    if constexpr (std::is_same_v<Real, float>) teams_->meet_pairs(clock, alone);
}

template <class Real>
void SphTerm<Real>::meet_pairs(Clock& clock) {
    auto& fluid = store_.sorted;
    Vectors& wall_forces = store_.moved.motions;
    const std::uint32_t cell_count = store_.grid().cell_count;
    const bool walled = !walls_.order.empty();
    first_pass(
        clock,
        [&] {
            if (walled) wall_forces.clear();
            exchange_with_walls(walls_.positions, walls_.near, clock, wall_forces);
        },
        [&] { exchange(clock); });
    kernels_.sph_compress(store_.capacity(), cell_count, constants_, clock, fluids_, store_.starts,
                          fluid.tags, int(walled), wall_forces, store_.forces.sums, fluid.positions,
                          fluid.motions, states_);
    second_pass(
        clock,
        [&] {
            find_wall_pressures();
            push_off_walls(walls_.positions, walls_.near, wall_forces);
        },
        [&] { push(clock); });
    if (!walled) return;
    kernels_.sph_add_wall_forces(store_.capacity(), cell_count, store_.starts, fluid.cells,
                                 walls_.near, wall_forces, store_.forces.sums);
}

template <class Real>
void SphTerm<Real>::find_wall_pressures() {
    kernels_.sph_wall_pressure(wall_pressures_.size(), store_.grid(), tracks_.head(), store_.starts,
                               store_.keys, store_.sorted.cells, store_.sorted.positions, states_,
                               walls_.cells, walls_.positions, wall_pressures_);
}

template <class Real>
void SphTerm<Real>::exchange(Clock& clock) {
    const auto launch = [&](const auto& kernel, auto&... sink) {
        const auto& fluid = store_.sorted;
        kernel(store_.capacity(), store_.grid(), constants_, tracks_.head(), clock, fluids_,
               store_.starts, store_.keys, fluid.cells, fluid.positions, fluid.motions, fluid.tags,
               store_.forces.sums, sink...);
    };
    if (!store_.forces.scatters()) return launch(kernels_.sph_exchange);
    launch(kernels_.sph_exchange_scatter, store_.forces.sink, store_.forces.totals);
    store_.forces.settle(clock, store_.sorted.tags);
}

template <class Real>
void SphTerm<Real>::push(Clock& clock) {
    const auto launch = [&](const auto& kernel, auto&... sink) {
        kernel(store_.capacity(), store_.grid(), constants_, store_.starts, store_.keys,
               store_.sorted.cells, store_.sorted.positions, store_.forces.sums, sink...);
    };
    if (!store_.forces.scatters()) return launch(kernels_.sph_push);
    launch(kernels_.sph_push_scatter, store_.forces.sink, store_.forces.totals);
    store_.forces.settle(clock, store_.sorted.tags);
}

template <class Real>
void SphTerm<Real>::exchange_with_walls(const Positions& walls, const Buffer<std::uint8_t>& near,
                                        const Clock& clock, Vectors& forces) {
    if (walls.size() == 0) return;
    const auto& fluid = store_.sorted;
    kernels_.sph_wall_exchange(store_.capacity(), store_.grid(), constants_, fluids_, store_.starts,
                               fluid.cells, fluid.positions, fluid.motions, fluid.tags, near,
                               walls_.starts, walls_.keys, walls_.cells, walls, forces, clock,
                               wall_samples_);
}

template <class Real>
void SphTerm<Real>::push_off_walls(const Positions& walls, const Buffer<std::uint8_t>& near,
                                   Vectors& forces) {
    if (walls.size() == 0) return;
    const auto& fluid = store_.sorted;
    kernels_.sph_wall_push(store_.capacity(), store_.grid(), constants_, fluids_, store_.starts,
                           fluid.cells, fluid.positions, fluid.motions, fluid.tags, near,
                           walls_.starts, walls_.keys, walls_.cells, walls, forces,
                           wall_pressures_);
}

template <class Real>
void SphTerm<Real>::find_transport(const Clock& clock, Vectors& transport, Vectors& carried) {
    Vectors& centres = store_.moved.motions;
    transport.clear();
    centres.clear();
    carried.clear();
    for_each_layer(
        [&](int walls, const auto& near, const auto& starts, const auto& keys, const auto& layer) {
            kernels_.sph_crowding(store_.capacity(), store_.grid(), constants_, store_.starts,
                                  store_.sorted.cells, store_.sorted.positions, walls, near, starts,
                                  keys, layer.cells, layer.positions, transport, centres, carried);
        });
    kernels_.sph_shift(store_.capacity(), store_.grid(), constants_, clock, store_.starts,
                       store_.keys, store_.sorted.cells, store_.sorted.positions,
                       store_.sorted.motions, store_.sorted.tags, centres, transport, carried);
}

template <class Real>
auto SphTerm<Real>::only(std::size_t wall) -> const OneWall& {
    if (const auto found = probed_walls_.find(wall); found != probed_walls_.end())
        return found->second;
    auto positions = walls_.positions.download();
    for (std::size_t k = 0; k < positions.size(); ++k) {
        if (model_.walls[walls_.order[k]].wall != wall) positions[k].w = 0;
    }
    OneWall one{{kernels_.device, positions}, std::move(layer_of(model_, store_, wall).near)};
    return probed_walls_.emplace(wall, std::move(one)).first->second;
}

template <class Real>
void SphTerm<Real>::find_forces_from(std::size_t wall, const Clock& clock, Vectors& forces) {
    const OneWall& one = only(wall);
    forces.clear();
    exchange_with_walls(one.positions, one.near, clock, forces);
    push_off_walls(one.positions, one.near, forces);
}

template class SphTerm<float>;
template class SphTerm<double>;

}  // namespace springtide
