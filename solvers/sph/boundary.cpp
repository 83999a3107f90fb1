#include "solvers/sph/boundary.hpp"

#include <algorithm>
#include <numbers>

#include "engine/model/solids/corners_by_point.hpp"
#include "engine/step/contact_constants.hpp"
#include "solvers/sph/constants.hpp"

namespace springtide {
namespace {

constexpr std::uint32_t no_owner = 0xffffffU;  // Single precision holds it exactly.

template <class Real>
typename kernels::Source<Real>::BoundaryConstants constants_of(const Model& model,
                                                               const Numerics& numerics,
                                                               double units_per_metre) {
    const double spacing = model.scene.simulation.spacing;
    const double footprint =
        model.dimensions() == 2 ? 4 * spacing / 3 : std::numbers::pi * spacing * spacing / 2;
    const auto& samples = model.structure->samples;
    return {.per_volume = Real(1 / model.mean_volume),
            .per_footprint = Real(1 / footprint),
            .buoyancy = Real(2 * footprint),
            .drag = Real(2 * model.mean_volume / (spacing * spacing)),
            .stiffness = Real(std::pow(numerics.sound_speed / numerics.smoothing_length, 2) /
                              units_per_metre),
            .damping = Real(0.2 * numerics.sound_speed / numerics.smoothing_length),
            .standoff = Real(sheet_standoff * spacing * units_per_metre),
            .sheets = Real(std::any_of(samples.begin(), samples.end(),
                                       [](const BodySample& one) { return one.is_sheet(); }))};
}

}  // namespace

std::size_t count_boundary_samples(const Model& model) {
    if (model.scene.fluids.empty()) return 0;
    return std::size_t(std::count_if(
               model.walls.begin(), model.walls.end(),
               [&](const WallParticle& one) { return model.solids[one.wall].moves; })) +
           model.inlet_sites() * std::size_t(model.inlet_layers()) +
           model.structure->samples.size();
}

template <class Real>
Boundary<Real>::Boundary(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks,
                         Passes<Real>& passes)
    : model_(model),
      store_(store),
      tracks_(tracks),
      passes_(passes),
      device_(store.kernels.device),
      lengths_(contact_constants(model, store.layout)),
      constants_(constants_of<Real>(model, model.numerics, store.layout.units_per_metre())),
      layer_(device_, store.layout.request(), count_boundary_samples(model), 0) {
    list_tracked_samples();
    list_body_samples();
    std::vector<typename K::Tag> tags(layer_.capacity());
    for (std::uint32_t s = 0; s < tags.size(); ++s) tags[s].id = s;
    layer_.moved.tags.upload(tags);

    passes.shared.options.moving = 1;
    passes.shared.options.first_id = std::uint32_t(tracked_.size());
    passes.shared.near_boundary = near_;
    passes.shared.boundary_sums = sums_;
    passes.shared.samples = sorted_samples_;
    passes.shared.sample_motions = layer_.sorted.motions;
    passes.shared.sample_tags = layer_.sorted.tags;
    passes.shared.sample_pressures = pressures_;
    passes.shared.sample_loads = layer_.forces.sums;
    passes.shared.sample_lifts = lifts_;
    passes.shared.sample_lendings = lendings_;
    const bool has_cells = std::ranges::any_of(
        model.structure->samples, [](const BodySample& one) { return !one.is_sheet(); });
    if (has_cells && model.scene.walls.size() + model.scene.bodies.size() > 1)
        films_.emplace(device_, owners_, tracked_.size(), passes);
}

template <class Real>
void Boundary<Real>::list_tracked_samples() {
    const double units_per_metre = store_.layout.units_per_metre();
    std::vector<typename K::TrackedSample> tracked;
    for (const WallParticle& particle : model_.walls) {
        const WallDefinition& wall = model_.scene.walls[particle.wall];
        if (!wall.motion) continue;
        tracked.push_back({wall_sample<Real>(wall, particle, units_per_metre),
                           K::vec4(to_vec3<Real>(particle.position - wall.motion->pivot()),
                                   Real(particle.volume / model_.mean_volume)),
                           tracks_.of_wall(particle.wall)});
        owners_.push_back(particle.wall);
    }
    const double spacing = model_.scene.simulation.spacing;
    for (std::size_t k = 0; k < model_.inlets.size(); ++k) {
        const Inlet& inlet = model_.inlets[k];
        const double volume =
            inlet.mass / model_.scene.fluids[inlet.object].density / model_.mean_volume;
        first_of_inlet_.push_back(std::uint32_t(tracked.size()));
        for (int layer = 0; layer < model_.inlet_layers(); ++layer) {
            const auto surface = K::vec4(to_vec3<Real>(inlet.direction),
                                         Real((layer + 0.5) * spacing * units_per_metre));
            for (const Vector& site : inlet.sites) {
                const Vector arm = site - inlet.sites[0] - (layer + 1) * spacing * inlet.direction;
                tracked.push_back({{surface, {0, 0, 0, SURFACE_IS_FLUID}},
                                   K::vec4(to_vec3<Real>(arm), Real(volume)),
                                   tracks_.of_inlet(k)});
            }
        }
    }
    owners_.resize(tracked.size(), no_owner);
    tracked_ = {device_, tracked};
}

template <class Real>
void Boundary<Real>::list_body_samples() {
    const Structure& structure = *model_.structure;
    std::vector<typename K::BodyPiece> pieces;

    for (const BodySample& sample : structure.samples) {
        const double depth =
            (sample.two_sided ? -1 : 1) * sample.depth * store_.layout.units_per_metre();
        auto& piece = pieces.emplace_back();
        piece.surface = K::vec4(to_vec3<Real>(sample.normal), Real(depth));
        piece.exposed = K::vec4(to_vec3<Real>(sample.exposed), 0);
        piece.count = std::uint32_t(sample.corner_count);
        std::copy(sample.corners.begin(), sample.corners.end(), piece.corners);
        piece.part = Real(sample.part);
        for (int k = 0; k < 4; ++k) piece.shares[k] = Real(sample.shares[k]);
        owners_.push_back(std::uint32_t(model_.scene.walls.size()) + sample.body);
    }
    const auto [starts, lists] = CornersByPoint(
        structure.size(), pieces, [](const auto& piece) { return piece.count; },
        [](std::uint32_t piece, std::uint32_t /*corner*/) { return piece; });
    std::vector<typename K::WettedPoint> wetted;
    for (std::uint32_t point = 0; point < structure.size(); ++point) {
        if (starts[point] < starts[point + 1])
            wetted.push_back({point, starts[point], starts[point + 1]});
    }
    pieces_ = {device_, pieces};
    lists_ = {device_, lists};
    wetted_ = {device_, wetted};
}

template <class Real>
void Boundary<Real>::use(Accumulate accumulate, SumRange range) {
    range.rate = 0;
    // A rank needs the whole load on each of its samples, and so gathers from its ghosts too.
    layer_.forces.use(pieces_.size() > 0 && !store_.halo ? accumulate : Accumulate::gather, range);
    std::vector<typename K::Tag> blamed(
        layer_.forces.strategy() == Accumulate::fixed ? layer_.capacity() : 0);
    for (std::size_t s = tracked_.size(); s < blamed.size(); ++s)
        blamed[s].id =
            model_.structure->short_id(model_.structure->samples[s - tracked_.size()].corners[0]);
    blamed_ = {device_, blamed};
    pressures_.clear();
    lifts_.clear();
    lendings_.clear();
    if (films_) films_->reset();
}

template <class Real>
void Boundary<Real>::set_numerics(const Numerics& numerics, SumRange range) {
    constants_ = constants_of<Real>(model_, numerics, store_.layout.units_per_metre());
    range.rate = 0;
    layer_.forces.use(layer_.forces.strategy(), range);
}

template <class Real>
void Boundary<Real>::pose_and_sort() {
    const Kernels<Real>& kernels = store_.kernels;
    const SolidPoints<Real>& solids = store_.solids;
    auto& posed = layer_.moved;
    kernels.pose_tracked_samples(tracked_.size(), store_.grid(), lengths_, tracks_.poses(),
                                 tracked_, posed.cells, posed.positions, posed.motions, samples_);
    kernels.pose_body_samples(pieces_.size(), store_.grid(), lengths_, constants_,
                              std::uint32_t(tracked_.size()), pieces_, solids.homes,
                              solids.positions, solids.step_motions(), posed.cells, posed.positions,
                              posed.motions, samples_);
    layer_.sort();
    near_.clear();
    kernels.arrange_boundary(layer_.capacity(), store_.grid(), layer_.starts, layer_.sorted.cells,
                             layer_.sorted.tags, samples_, sorted_samples_, near_);
}

template <class Real>
typename Passes<Real>::Layer Boundary<Real>::neighbours() const {
    return {layer_.starts,           layer_.keys, layer_.sorted.cells,
            layer_.sorted.positions, near_,       {0, std::uint32_t(layer_.capacity())}};
}

template <class Real>
typename Passes<Real>::Arguments Boundary<Real>::on_fluid() const {
    auto arguments = passes_.between(passes_.fluid(), neighbours());
    arguments.boundary = constants_;
    return arguments;
}

template <class Real>
typename Passes<Real>::Arguments Boundary<Real>::on_samples() const {
    auto arguments = passes_.between(neighbours(), passes_.fluid());
    arguments.boundary = constants_;
    return arguments;
}

template <class Real>
void Boundary<Real>::density_pass() {
    passes_.list_near(neighbours(), near_fluid_);
    passes_.across(passes_.boundary_density, on_fluid(), &near_fluid_);
}

template <class Real>
void Boundary<Real>::run_on_fluid(const PassKernels& pass, bool lists) {
    if (lists) passes_.list_near(neighbours(), near_fluid_);
    auto arguments = on_fluid();
    arguments.options.meets_moving = 1;
    passes_.across(pass, arguments, &near_fluid_);
}

template <class Real>
void Boundary<Real>::add_stress_reactions(typename Passes<Real>::Arguments arguments) {
    arguments.options.meets_moving = 1;
    if (arguments.rheology.elastic) passes_.gather(passes_.stress_reaction, arguments);
}

// Each pair's force acts on both sides: through the sink, or by a second gather from the samples.
template <class Real>
void Boundary<Real>::pressure_pass(Clock& clock, const typename Passes<Real>::Layer& still_walls) {
    Accumulator<Real>& loads = layer_.forces;
    if (!model_.inlets.empty()) pressures_.clear();
    if (pieces_.size() > 0) lifts_.clear();
    if (!model_.numerics.borrowing.bodies.empty()) lendings_.clear();
    // A rank works out every sample that its particles can meet.
    auto on_near = on_samples();
    on_near.options.slab = store_.slab(store_.halo ? store_.halo->reach() : 0);
    device_.overlap(
        [&] {
            if (films_) films_->advance(neighbours(), still_walls, on_near.options.slab);
        },
        [&] { passes_.across(passes_.boundary_extrapolation, on_near); });
    if (!loads.scatters()) {
        const auto load_bodies = [&] {
            if (pieces_.size() > 0) {
                loads.sums.clear();
                passes_.across(passes_.boundary_load, on_near);
                add_stress_reactions(on_near);
            }
            if (store_.halo) share_samples();
            pass_on_loads();
        };
        return device_.overlap(load_bodies, [&] {
            passes_.across(passes_.boundary_pressure, on_fluid(), &near_fluid_);
        });
    }
    loads.sums.clear();
    auto arguments = on_fluid();
    arguments.sink = loads.sink;
    arguments.totals = loads.totals;
    passes_.launch(passes_.boundary_pressure.scatter, store_.capacity(), arguments);
    loads.settle(clock, blamed_);
    if (pieces_.size() > 0) add_stress_reactions(on_samples());
    pass_on_loads();
}

// Gives every rank the results for the samples of inlets and bodies. A sample within a column of a
// seam is taken from both sides, so none is missed if the ranks' copies of a body round apart.
template <class Real>
void Boundary<Real>::share_samples() {
    const std::size_t first = first_of_inlet_.empty() ? tracked_.size() : first_of_inlet_[0];
    const std::size_t count = layer_.capacity() - first;
    if (count == 0) return;
    Cargo results;
    if (!model_.inlets.empty()) results.add(pressures_);
    if (pieces_.size() > 0) results.add(layer_.forces.sums).add(lifts_);
    if (!model_.numerics.borrowing.bodies.empty()) results.add(lendings_);
    if (films_) results.add(films_->values());
    std::vector<std::uint32_t> cells(count);
    layer_.moved.cells.download(cells.data(), count, first);
    store_.halo->average(results, first, cells);
}

template <class Real>
void Boundary<Real>::pass_on_loads() {
    store_.kernels.gather_boundary_loads(wetted_.size(), std::uint32_t(tracked_.size()), wetted_,
                                         lists_, pieces_, layer_.forces.sums, lifts_,
                                         store_.solids.fluid_loads);
}

template <class Real>
void Boundary<Real>::pass_on_lendings() {
    device_.overlap([&] { pass_on_loads(); }, [&] { passes_.gather(passes_.lending, on_fluid()); });
}

template <class Real>
auto Boundary<Real>::probed() -> Vectors& {
    if (probed_.size() == 0) probed_ = {device_, layer_.capacity()};
    return probed_;
}

template <class Real>
Load Boundary<Real>::load_on(std::size_t owner, const Vector& about, Gauges<Real>& gauges) {
    const auto first = std::find(owners_.begin(), owners_.end(), owner);
    const auto end =
        std::find_if(first, owners_.end(), [&](std::uint32_t other) { return other != owner; });
    if (first == end) return {};
    const typename K::IdRange ids{std::uint32_t(first - owners_.begin()),
                                  std::uint32_t(end - owners_.begin())};
    probed().clear();
    auto arguments = on_samples();
    arguments.options.first_id = ids.first;
    arguments.options.probing = 1;
    arguments.sample_loads = probed_;
    passes_.gather(passes_.boundary_load, arguments);
    add_stress_reactions(arguments);
    // The samples wrap around a periodic axis, and what they belong to does not.
    Load load = gauges.load_of(layer_, probed_, about, ids, true);
    if (!films_ || owner >= model_.scene.walls.size()) return load;
    films_->find_reactions(neighbours(), owner, probed_);
    return load += gauges.load_of(layer_, probed_, about, {0, std::uint32_t(owners_.size())}, true);
}

template <class Real>
Load Boundary<Real>::film_load_on(const typename Passes<Real>::Layer& still_walls,
                                  const Vector& about, Gauges<Real>& gauges) {
    if (!films_) return {};
    films_->find_reactions(neighbours(), still_walls, probed());
    return gauges.load_of(layer_, probed_, about, {0, std::uint32_t(owners_.size())});
}

template class Boundary<float>;
template class Boundary<double>;

}  // namespace springtide
