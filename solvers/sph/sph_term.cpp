#include "solvers/sph/sph_term.hpp"

#include "engine/base/in_parallel.hpp"
#include "engine/model/defaults/viscous_stages.hpp"
#include "engine/model/fluid/flows.hpp"
#include "solvers/sph/constants.hpp"

namespace springtide {
namespace {

// The threads of each multiprocessor that the walls keep to, beside each of the fluid's passes.
constexpr std::size_t beside_density = 512;
constexpr std::size_t beside_pressure = 1024;

// The layer of one wall, or of all that stand still. Its order is among `walls`.
template <class Real>
auto layer_of(const Model& model, const std::vector<WallParticle>& walls,
              ParticleStore<Real>& store, std::optional<std::size_t> only = {}) {
    std::vector<Vector> points;
    std::vector<Real> volumes;
    std::vector<std::uint32_t> indices;
    if (!only) reserve_in_parallel(points, walls.size());
    for (std::uint32_t k = 0; k < walls.size(); ++k) {
        const WallParticle& particle = walls[k];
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
auto samples_of(const Model& model, const std::vector<WallParticle>& walls,
                const std::vector<std::uint32_t>& order, double units_per_metre) {
    using K = kernels::Source<Real>;
    std::vector<typename K::WallSample> samples;
    reserve_in_parallel(samples, order.size());
    for (const std::uint32_t index : order) {
        const WallParticle& particle = walls[index];
        samples.push_back(
            wall_sample<Real>(model.scene.walls[particle.wall], particle, units_per_metre));
    }
    return samples;
}

}  // namespace

template <class Real>
SphTerm<Real>::SphTerm(const Model& model, const std::vector<WallParticle>& walls,
                       ParticleStore<Real>& store, Tracks<Real>& tracks)
    : model_(model),
      wall_particles_(walls),
      store_(store),
      tracks_(tracks),
      kernels_(store.kernels),
      constants_(sph_constants<Real>(model, numerics_, store.layout.units_per_metre())),
      fluids_(kernels_.device, fluids_of<Real>(model, numerics_)),
      states_(store.fields.template declare<typename K::FluidState>({.name = "state"})),
      airs_(store.fields.template declare<Real>(
          {.name = "air", .carried = true, .saved_columns = 1})),
      compressions_(store.fields.template declare<Real>({.name = "new_compression"})),
      walls_(layer_of(model, walls, store)),
      wall_samples_(kernels_.device,
                    samples_of<Real>(model, walls, walls_.order, store.layout.units_per_metre())),
      wall_states_(kernels_.device, walls_.order.size()) {
    wall_states_.clear();
    auto& shared = passes_.shared;
    shared.options.gravity = to_vec3<Real>(model.scene.simulation.gravity);
    shared.laws = fluid_constants<Real>(model, numerics_, store.layout.units_per_metre());
    shared.airs = airs_;
    shared.hydrostatic = tracks.hydrostatic();
    shared.fluids = fluids_;
    shared.states = states_;
    shared.compressions = compressions_;
    shared.suctions = store.fields.template declare<Real>(
        {.name = "suction", .carried = true, .saved_columns = 1});
    shared.wall_samples = wall_samples_;
    shared.wall_states = wall_states_;
    shared.fluid_sums = fluid_sums_.sums;
    shared.wall_sums = wall_sums_;
    shared.near_walls = shared.near_boundary = walls_.near;
    shared.corrections = corrections_;
    shared.strain_rates = strain_rates_;
    near_nothing_.clear();
    if (count_boundary_samples(model) > 0) boundary_.emplace(model, store, tracks, passes_);
    if (model.scene.fluids.size() > 1 && (constants_.mixture || has_surface_tension(model.scene)) &&
        !passes_.few())
        regions_.emplace(store, passes_);
    if (has_surface_tension(model.scene)) tension_.emplace(model, store, passes_);
    if (viscosity_varies(model.scene)) shear_laws_.emplace(model, store, passes_);
    if (outlet_sites(model.scene) > 0) outlets_.emplace(model, store);
    for (int k = 0; k < 2 && numerics_.viscous_stages > 1; ++k)
        changes_.emplace_back(kernels_.device, store.capacity());
}

template <class Real>
void SphTerm<Real>::add_last_terms_to(std::vector<Term<Real>*>& terms) {
    if (outlets_) terms.push_back(&*outlets_);
    if (!changes_.empty()) terms.push_back(&stages_);
}

template <class Real>
auto SphTerm<Real>::wall_layer() const -> Layer {
    return {walls_.starts,    walls_.keys, walls_.cells,
            walls_.positions, walls_.near, {0, std::uint32_t(walls_.order.size())}};
}

template <class Real>
auto SphTerm<Real>::layers() const -> std::vector<Layer> {
    std::vector<Layer> all{passes_.fluid()};
    if (!walls_.order.empty()) all.push_back(wall_layer());
    if (boundary_) all.push_back(boundary_->neighbours());
    return all;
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
    // A thick fluid's force is as large as would stop a particle many times over in that time.
    heaviest *= std::pow(model_.numerics.viscous_stages, 2);
    return {.force = heaviest * numerics_.speed_limit / (4 * crossing),
            .rate = 10 / (crossing * double(constants_.compression)),
            .terms = 63};
}

template <class Real>
void SphTerm<Real>::use(Accumulate accumulate) {
    passes_.use(accumulate);
    // The passes divide each term by its largest before it goes through the sink.
    fluid_sums_.use(accumulate, {.force = 2, .rate = 2, .terms = sum_range().terms});
    fluid_sums_.sums.clear();
    if (boundary_) boundary_->use(accumulate, sum_range());
}

template <class Real>
void SphTerm<Real>::save(SavedState& state) const {
    if (boundary_) boundary_->save(state);
}

template <class Real>
void SphTerm<Real>::restore(const SavedState& state) {
    if (!state.has("fluid/air")) {
        std::vector<Real> airs;
        for (const auto& motion : store_.sorted.motions.download(store_.count()))
            airs.push_back(Real(air_by_compression(numerics_, double(motion.w))));
        airs_.upload(airs);
    }
    if (boundary_) boundary_->restore(state);
}

template <class Real>
void SphTerm<Real>::set_numerics(const Numerics& numerics) {
    numerics_ = numerics;
    constants_ = sph_constants<Real>(model_, numerics_, store_.layout.units_per_metre());
    passes_.shared.laws = fluid_constants<Real>(model_, numerics_, store_.layout.units_per_metre());
    fluids_.upload(fluids_of<Real>(model_, numerics_));
    if (shear_laws_) shear_laws_->set_numerics(numerics_);
    if (boundary_) boundary_->set_numerics(numerics_, sum_range());
}

template <class Real>
void SphTerm<Real>::add_forces(Clock& clock) {
    meet_pairs(clock, false);
}

// The CPU's vectorised passes are built with fast maths, in which the kick could not test for NaN.
template <class Real>
bool SphTerm<Real>::set_forces_and_kick(Clock& clock) {
    if (!(passes_.tiled() || passes_.gathers_few()) || passes_.shared.rheology.elastic)
        return false;
    meet_pairs(clock, true);
    return true;
}

template <class Real>
void SphTerm<Real>::meet_pairs(Clock& clock, bool alone) {
    passes_.shared.clock = clock;
    if (regions_) regions_->find();
    int& searched = passes_.shared.options.searched = 0;
    if (shear_laws_) {
        run_pass(passes_.shear, passes_.solid_shear, true);
        store_.update_ghosts(shear_laws_->viscosities(), shear_laws_->stresses());
        searched = 1;
    }
    if (numerics_.corrects_gradient) {
        moments_pass();
        searched = 1;
    }
    density_pass(alone);
    if (outlets_) outlets_->hold_pressures(clock, fluids_, states_, compressions_, corrections_);
    if (tension_) tension_->add_forces(regions_ ? TAKES_MIXED : TAKES_ALL);
    pressure_pass(clock, alone);
    if (passes_.shared.rheology.elastic) run_pass(passes_.stress, passes_.solid_stress, false);
}

template <class Real>
void SphTerm<Real>::run_viscous_stages() {
    if (numerics_.viscous_stages == 1) return;
    const std::vector<ViscousStage> stages =
        viscous_stages(numerics_.viscous_stages, numerics_.stage_damping);
    const double step = numerics_.staged_step;
    auto& shared = passes_.shared;
    kernels_.begin_stages(store_.capacity(), store_.grid().cell_count, shared.options.gravity,
                          Real(stages[0].gain * step), int(bool(shear_laws_)), fluids_,
                          shear_laws_ ? shear_laws_->viscosities() : no_viscosities_, store_.starts,
                          store_.sorted.tags, store_.forces.sums, changes_[0], changes_[1]);
    shared.stage.step = Real(step);
    shared.stage.fluid_share =
        Real(decay_beside_walls / fastest_viscous_decay(model_.scene.sph.smoothing_ratio));
    shared.stage.per_reach =
        Real(1 / reach_of_stages(numerics_.viscous_stages, numerics_.stage_damping));
    shared.changes = changes_[0];
    shared.grips = grips_;
    grips_.clear();
    const std::vector<Layer> all = layers();
    for (std::size_t k = 1; k < all.size(); ++k) {
        auto arguments = passes_.between(passes_.fluid(), all[k]);
        arguments.options.meets_moving = int(boundary_ && k + 1 == all.size());
        passes_.gather(passes_.grip, arguments);
    }
    for (std::size_t k = 1; k < stages.size(); ++k) {
        shared.stage.last = Real(stages[k].last);
        shared.stage.older = Real(stages[k].older);
        shared.stage.gain = Real(stages[k].gain);
        shared.stage.reached = Real(stages[k].reached);
        shared.stage.ends = Real(k + 1 == stages.size());
        shared.changes = changes_[(k + 1) % 2];
        shared.other_changes = changes_[k % 2];
        store_.update_ghosts(changes_[(k + 1) % 2]);
        run_pass(passes_.stage, passes_.solid_stage, false);
    }
}

template <class Real>
void SphTerm<Real>::run_pass(const PassKernels& of_fluid, const PassKernels& of_solids,
                             bool lists) {
    const auto of_walls = [&] {
        if (lists) passes_.list_near(wall_layer(), near_fluid_);
        meet_walls(of_solids, beside_pressure);
    };
    run_pass(
        of_fluid, of_walls, [&] { boundary_->run_on_fluid(of_solids, lists); }, false);
}

template <class Real>
void SphTerm<Real>::meet_walls(const PassKernels& pass, std::size_t threads_per_unit) {
    if (walls_.order.empty() || passes_.gathers_few()) return;
    passes_.across(pass, passes_.between(passes_.fluid(), wall_layer()), &near_fluid_,
                   threads_per_unit);
}

// Solids have no part in it, so no particle waits for theirs.
template <class Real>
void SphTerm<Real>::moments_pass() {
    auto arguments = within_fluid();
    arguments.near_walls = arguments.near_boundary = near_nothing_;
    passes_.within(passes_.moments, arguments);
    if (fluid_sums_.scatters()) passes_.launch(passes_.moments.join, store_.capacity(), arguments);
}

template <class Real>
void SphTerm<Real>::density_pass(bool alone) {
    const auto of_walls = [&] {
        if (!shear_laws_) passes_.list_near(wall_layer(), near_fluid_);
        meet_walls(passes_.wall_density, beside_density);
        passes_.list_wet(wall_layer(), wet_walls_);
    };
    run_pass(
        constants_.mixture ? passes_.mixture_density : passes_.density, of_walls,
        [&] { boundary_->density_pass(); }, alone,
        constants_.mixture && !shear_laws_ ? &passes_.density : nullptr);
}

template <class Real>
void SphTerm<Real>::pressure_pass(Clock& clock, bool alone) {
    const auto& fluids = model_.scene.fluids;
    const bool unlike = std::ranges::any_of(
        fluids, [&](const FluidDefinition& fluid) { return fluid.density != fluids[0].density; });
    const PassKernels& plain = unlike ? passes_.mixture_pressure : passes_.pressure;
    const bool returns = numerics_.corrects_gradient && passes_.shared.laws.returned_viscosity > 0;
    const PassKernels& of_fluid = returns ? passes_.corrected_pressure : plain;
    const PassKernels* const of_unmixed = unlike && !returns ? &passes_.pressure : nullptr;
    const Work of_boundary = [&] { boundary_->pressure_pass(clock, wall_layer()); };
    if (store_.halo) return shared_pressure_pass(of_fluid, of_boundary, alone, of_unmixed);
    const auto of_walls = [&] {
        extrapolate_to_walls({});
        meet_walls(passes_.wall_pressure, beside_pressure);
    };
    run_pass(of_fluid, of_walls, of_boundary, alone, of_unmixed);
}

template <class Real>
void SphTerm<Real>::extrapolate_to_walls(typename K::Slab slab) {
    if (walls_.order.empty()) return;
    auto arguments = passes_.between(wall_layer(), passes_.fluid());
    arguments.options.slab = slab;
    passes_.across(passes_.wall_extrapolation, arguments, &wet_walls_, beside_pressure);
}

// The interior is worked on while the ghosts' pressures travel, and the rim while the walls' do.
// With a moving boundary the ghosts reach twice as far, so a rank can find all the walls' that it
// needs.
template <class Real>
void SphTerm<Real>::shared_pressure_pass(const PassKernels& of_fluid, const Work& of_boundary,
                                         bool alone, const PassKernels* of_unmixed) {
    Halo<Real>& halo = *store_.halo;
    // The kernels for few particles do the walls' part too, and so must wait for all.
    const bool overlaps = !passes_.gathers_few() && !halo.is_quick();
    const auto interior = overlaps && !fluid_sums_.scatters() ? halo.interior() : std::nullopt;
    Cargo of_ghosts;
    of_ghosts.add_bytes(store_.sorted.positions, sizeof(typename K::Position),
                        offsetof(typename K::Position, w), sizeof(Real));
    of_ghosts.add(states_).add(corrections_);
    if (boundary_) of_ghosts.add(compressions_);
    halo.update(of_ghosts, [&] {
        if (interior) meet_fluid(of_fluid, alone, of_unmixed, *interior);
    });
    extrapolate_to_walls(halo.slab(boundary_ ? halo.reach() : 0));
    const Work of_rim = [&] {
        if (overlaps) meet_fluid(of_fluid, alone, of_unmixed, interior ? halo.rim() : halo.slab());
    };
    if (boundary_) {
        of_rim();
        of_boundary();
    } else {
        halo.update_walls(walls_.starts, Cargo().add(wall_states_), of_rim);
    }
    if (passes_.gathers_few()) return meet_fluid(of_fluid, alone, nullptr, halo.slab());
    if (!overlaps) {
        kernels_.device.overlap([&] { meet_walls(passes_.wall_pressure, beside_pressure); },
                                [&] { meet_fluid(of_fluid, alone, of_unmixed, halo.slab()); });
        return join(of_fluid, alone);
    }
    meet_walls(passes_.wall_pressure, Passes<Real>::whole_unit);
    join(of_fluid, alone);
}

template <class Real>
auto SphTerm<Real>::gathered_within_fluid() const -> typename Passes<Real>::Arguments {
    auto arguments = passes_.between(passes_.fluid(), passes_.fluid());
    if (passes_.gathers_few() && !walls_.order.empty()) {
        arguments.wall_starts = walls_.starts;
        arguments.wall_positions = walls_.positions;
    }
    return arguments;
}

template <class Real>
auto SphTerm<Real>::within_fluid() const -> typename Passes<Real>::Arguments {
    auto arguments = gathered_within_fluid();
    arguments.options.speed_limit = Real(numerics_.speed_limit);
    arguments.options.largest_force = Real(sum_range().force);
    arguments.options.largest_rate = Real(sum_range().rate);
    arguments.options.scattered = int(fluid_sums_.scatters());
    arguments.sink = fluid_sums_.sink;
    arguments.totals = fluid_sums_.totals;
    return arguments;
}

// The kernels of the walls and of the boundary have too few threads to fill a GPU by themselves.
template <class Real>
void SphTerm<Real>::run_pass(const PassKernels& of_fluid, const Work& of_walls,
                             const Work& of_boundary, bool alone, const PassKernels* of_unmixed) {
    const Work within = [&] { meet_fluid(of_fluid, alone, of_unmixed, store_.slab()); };
    if (passes_.gathers_few()) {
        boundary_ ? kernels_.device.overlap(of_walls, of_boundary) : of_walls();
        return within();
    }
    const Work both = [&] { kernels_.device.overlap(of_walls, within); };
    boundary_ ? kernels_.device.overlap(of_boundary, both) : both();
    join(of_fluid, alone);
}

template <class Real>
void SphTerm<Real>::meet_fluid(const PassKernels& of_fluid, bool alone,
                               const PassKernels* of_unmixed, typename K::Slab slab) {
    const auto take = [&](const PassKernels& pass, int takes) {
        auto arguments = within_fluid();
        arguments.options.alone = int(alone);
        arguments.options.slab = slab;
        arguments.options.takes = takes;
        passes_.within(pass, arguments);
    };
    if (!regions_ || of_unmixed == nullptr || fluid_sums_.scatters())
        return take(of_fluid, TAKES_ALL);
    kernels_.device.overlap([&] { take(of_fluid, TAKES_MIXED); },
                            [&] { take(*of_unmixed, TAKES_UNMIXED); });
}

template <class Real>
void SphTerm<Real>::join(const PassKernels& of_fluid, bool alone) {
    if (!fluid_sums_.scatters() && walls_.order.empty() && !boundary_) return;
    auto arguments = within_fluid();
    arguments.options.alone = int(alone);
    if (!passes_.tiled()) return passes_.launch(of_fluid.join, store_.capacity(), arguments);
    Passes<Real>::bind(near_fluid_, arguments);
    const Launch listed(near_fluid_.entries.size() << FLUID_RUN_BITS,
                        store_.capacity() > 500'000 ? 4 : 1);
    passes_.launch(of_fluid.join, listed, arguments);
}

template <class Real>
void SphTerm<Real>::find_transport(const Clock& clock, Vectors& transport, Vectors& carried) {
    if (passes_.shared.laws.unshifted_strain > 0) {
        transport.clear();
        carried.clear();
    }
    passes_.shared.clock = clock;
    store_.update_ghosts(store_.sorted.motions);
    passes_.shared.shifts = transport;
    passes_.shared.shift_accelerations = carried;
    kernels_.device.overlap(
        [&] { meet_walls(passes_.concentration_gradient, Passes<Real>::whole_unit); },
        [&] {
            if (boundary_) boundary_->run_on_fluid(passes_.concentration_gradient, false);
        });
    passes_.within(passes_.shift, gathered_within_fluid());
}

template <class Real>
auto SphTerm<Real>::only(std::size_t wall) -> const OneWall& {
    if (const auto found = probed_walls_.find(wall); found != probed_walls_.end())
        return found->second;
    auto positions = walls_.positions.download();
    for (std::size_t k = 0; k < positions.size(); ++k) {
        if (wall_particles_[walls_.order[k]].wall != wall) positions[k].w = 0;
    }
    OneWall one{{kernels_.device, positions},
                std::move(layer_of(model_, wall_particles_, store_, wall).near)};
    return probed_walls_.emplace(wall, std::move(one)).first->second;
}

// A moving wall's samples have their velocities of the middle of the step. A thick fluid would drag
// hard on that half a step of difference, so a copy of its velocities is taken back as far.
template <class Real>
Load SphTerm<Real>::load_on(std::size_t owner, const Vector& about, const Clock& clock,
                            Gauges<Real>& gauges) {
    if (changes_.empty() || std::ranges::none_of(model_.solids, &WallSolid::moves))
        return model_.ranks->sum(sum_load_on(owner, about, clock, gauges));
    Vectors& earlier = changes_[0];
    earlier.upload(store_.sorted.motions.download());
    typename K::Clock backwards = clock.at(0);
    backwards.time_step = -backwards.time_step;
    backwards_.upload({backwards});
    kernels_.finish_kick(store_.capacity(), store_.grid().cell_count, store_.slab(),
                         passes_.shared.options.gravity, Real(numerics_.speed_limit), backwards_,
                         store_.starts, store_.sorted.cells, store_.sorted.tags, store_.forces.sums,
                         earlier);
    store_.update_ghosts(earlier);
    passes_.shared.motions = earlier;
    const Load load = model_.ranks->sum(sum_load_on(owner, about, clock, gauges));
    passes_.shared.motions = store_.sorted.motions;
    return load;
}

// A wall that stands still has no sums of its own, so it takes the reaction to its forces on the
// particles.
template <class Real>
Load SphTerm<Real>::sum_load_on(std::size_t owner, const Vector& about, const Clock& clock,
                                Gauges<Real>& gauges) {
    if (owner >= model_.solids.size() || model_.solids[owner].moves)
        return boundary_ ? boundary_->load_on(owner, about, gauges) : Load();
    if (walls_.order.empty()) return {};
    const OneWall& one = only(owner);
    Layer wall = wall_layer();
    wall.positions = one.positions;
    wall.near = one.near;
    Vectors& forces = store_.moved.motions;
    forces.clear();
    auto arguments = passes_.between(passes_.fluid(), wall);
    arguments.options.probing = 1;
    arguments.clock = clock;
    arguments.forces = forces;
    passes_.across(passes_.wall_density, arguments, &near_fluid_);
    passes_.across(passes_.wall_pressure, arguments, &near_fluid_);
    if (arguments.rheology.elastic) passes_.across(passes_.solid_stress, arguments, &near_fluid_);
    Load load = gauges.load_of(store_, forces, about).reversed();
    return boundary_ ? load += boundary_->film_load_on(wall, about, gauges) : load;
}

template class SphTerm<float>;
template class SphTerm<double>;

}  // namespace springtide
