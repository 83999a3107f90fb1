#include "solvers/simulation.hpp"

#include <fmt/core.h>

#include "engine/model/errors.hpp"
#include "engine/step/readout.hpp"
#include "solvers/reference/reference_solver.hpp"
#include "solvers/sph/sph_term.hpp"

namespace springtide {
namespace {

GridRequest grid_for(const Model& model) {
    return {.domain = model.domain,
            .periodic = model.scene.simulation.periodic,
            .radius = model.numerics.support(),
            .spacing = model.scene.simulation.spacing,
            .particles = model.particles.size() + model.walls.size(),
            .place = model.scene.simulation.place};
}

template <class Real>
ParticleStore<Real> store_for(const Model& model, Device& device) {
    using K = kernels::Source<Real>;
    const Particles& particles = model.particles;
    std::vector<typename K::Vec4> motions(particles.size());
    std::vector<typename K::Tag> tags(particles.size());
    for (std::size_t i = 0; i < particles.size(); ++i) {
        motions[i] =
            K::vec4(to_vec3<Real>(particles.velocity[i]), Real(model.compression_of(particles, i)));
        tags[i] = {Real(particles.mass[i]), particles.id[i], particles.object[i]};
    }
    return {device, grid_for(model), particles.position, motions, tags};
}

template <class Real>
class DeviceSolver final : public Solver {
  public:
    DeviceSolver(const Model& model, Device& device, std::optional<Accumulate> accumulate)
        : store_(store_for<Real>(model, device)),
          sph_(model, store_),
          stepper_(model, store_, {&sph_}, accumulate),
          readout_(model, store_) {}

    [[nodiscard]] Accumulate accumulate() const { return stepper_.accumulate(); }
    [[nodiscard]] const Status& status() const override { return stepper_.status(); }
    void advance(double time, std::uint64_t most_steps) override {
        stepper_.advance(time, most_steps);
    }
    std::function<Particles()> capture() override { return readout_.capture(); }
    std::vector<Rates> rates() override { return readout_.rates(); }
    void watch(const std::vector<Vector>& points) override { sph_.watch(points); }
    std::vector<FieldSample> sample() override { return sph_.sample(); }
    double front(std::size_t fluid, Direction direction) override {
        return readout_.front(fluid, direction);
    }

    Vector force_on(std::size_t wall) override {
        sph_.find_forces_from(wall, stepper_.clock(), store_.moved.motions);
        return -readout_.sum(store_.moved.motions);
    }

  private:
    ParticleStore<Real> store_;
    SphTerm<Real> sph_;
    Stepper<Real> stepper_;
    Readout<Real> readout_;
};

template <class Real>
Simulation start_on_device(const Model& model, const Engine& engine) {
    auto solver =
        std::make_unique<DeviceSolver<Real>>(model, *engine.device(), engine.options().accumulate);
    std::string accumulate(name_of(solver->accumulate()));
    return {std::move(solver), std::move(accumulate)};
}

template <class Real>
std::size_t device_bytes(const Model& model) {
    using K = kernels::Source<Real>;
    constexpr std::size_t index = sizeof(std::uint32_t);
    constexpr std::size_t vector = sizeof(typename K::Vec4);
    const std::size_t per_particle = 2 * (index + 2 * vector + sizeof(typename K::Tag)) + vector +
                                     3 * index + sizeof(typename K::FluidState) +
                                     (model.scene.sph.shifting ? vector : 0);
    const std::size_t per_wall_particle =
        2 * index + vector + sizeof(typename K::WallSample) + sizeof(Real);
    const auto cells = std::size_t(choose_cells(grid_for(model)).prod());
    return per_particle * model.particles.size() + per_wall_particle * model.walls.size() +
           (2 * index + 1) * cells;
}

}  // namespace

Engine::Engine(const SolverOptions& options) : options_(options) {
    if (!options.reference)
        device_ =
            open_device(choose_device(options.backend, options.device), options.device_options);
    if (device_ && options.precision == Precision::double_ && !device_->info().double_precision) {
        throw InputError("--precision double", device_name() + " has no double precision.");
    }
    if (options.deterministic && !options.accumulate) options_.accumulate = Accumulate::gather;
    check_strategy();
}

Engine Engine::with(Accumulate accumulate) const {
    Engine other = *this;
    other.options_.accumulate = accumulate;
    other.check_strategy();
    return other;
}

void Engine::check_strategy() const {
    const Accumulate accumulate = options_.accumulate.value_or(Accumulate::gather);
    if (accumulate == Accumulate::gather) return;
    const std::string place = fmt::format("--accumulate {}", name_of(accumulate));
    if (!device_) throw InputError(place, "the reference solver only gathers.");
    if (const auto obstacle = obstacle_to(accumulate, device_->info(), options_.precision))
        throw InputError(place, *obstacle + ".");
    if (options_.deterministic && !repeatable(accumulate))
        throw InputError(place,
                         "its sums come in no fixed order, so it cannot be --deterministic.");
}

std::string Engine::backend_name() const {
    return std::string(device_ ? name_of(device_->info().backend) : "reference");
}

std::string Engine::device_name() const { return device_ ? device_->info().name : "CPU"; }

Precision Engine::precision() const { return device_ ? options_.precision : Precision::double_; }

Simulation start_simulation(const Model& model, const Engine& engine) {
    if (engine.device() == nullptr) return {make_reference_solver(model), "gather"};
    const std::size_t needed = estimate_device_bytes(model, engine.precision());
    if (const DeviceInfo& info = engine.device()->info(); needed > info.memory) {
        throw InputError(
            model.scene.simulation.place,
            fmt::format(
                "the scene needs {:.3g} GB, and {} has {:.3g} GB. Use a larger spacing or a "
                "smaller domain.",
                double(needed) / 1e9, info.name, double(info.memory) / 1e9));
    }
    return engine.precision() == Precision::single ? start_on_device<float>(model, engine)
                                                   : start_on_device<double>(model, engine);
}

std::size_t estimate_device_bytes(const Model& model, Precision precision) {
    return precision == Precision::single ? device_bytes<float>(model)
                                          : device_bytes<double>(model);
}

}  // namespace springtide
