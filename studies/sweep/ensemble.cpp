#include "studies/sweep/ensemble.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/base/host_limits.hpp"
#include "engine/compute/batch/arena.hpp"
#include "engine/compute/batch/batch.hpp"
#include "engine/compute/batch/share_out.hpp"
#include "solvers/device_memory.hpp"
#include "studies/sweep/memory_budget.hpp"

namespace springtide {
namespace {

// Enough to fill any GPU. A scene with a quarter of this gains little from company.
constexpr std::size_t particles_in_a_batch = 2'000'000;
constexpr std::size_t smallest_batch = 4;
// With fewer, twice the launches cost more than the overlap saves.
constexpr std::size_t particles_for_two_lanes = 200'000;

template <class Work>
std::exception_ptr failure_of(Work work) {
    try {
        work();
        return nullptr;
    } catch (const std::exception&) {
        return std::current_exception();
    }
}

bool lacked_room(const std::exception_ptr& failure) {
    try {
        if (failure) std::rethrow_exception(failure);
        return false;
    } catch (const std::exception& error) {
        return dynamic_cast<const ArenaFull*>(&error) != nullptr;
    }
}

// The estimate leaves out small buffers, and those of strategies that scatter.
std::size_t room_for(const Model& model, const Engine& engine) {
    return 3 * estimate_device_bytes(model, precision_for(model, engine.options())) + (1U << 18U);
}

std::size_t host_threads(const SolverOptions& options) {
    const int asked = options.device_options.threads;
    return std::size_t(asked > 0 ? asked : list_devices(Backend::cpu).devices.front().units);
}

}  // namespace

// A batch with a queue of its own on the device.
struct Ensemble::Lane {
    Lane(Engine opened, std::size_t threads)
        : engine(std::move(opened)), batch(*engine.device(), threads) {}

    Engine engine;
    Batch batch;
};

Ensemble::Ensemble(Engine engine, std::size_t most_at_once)
    : engine_(std::move(engine)),
      threads_(host_threads(engine_.options())),
      most_at_once_(most_at_once),
      accumulate_(engine_.options().accumulate) {
    if (most_at_once > 1 && !on_the_host() && can_batch(*engine_.device(), engine_.precision()))
        lanes_.push_back(std::make_unique<Lane>(engine_, threads_));
}

Ensemble::~Ensemble() = default;

bool Ensemble::on_the_host() const {
    return engine_.device() == nullptr || engine_.device()->info().backend == Backend::cpu;
}

std::string Ensemble::manner() const {
    std::size_t at_once = merges() ? most_at_once_ : 1;
    if (on_the_host()) at_once = std::min(threads_, most_at_once_);
    return at_once == 1 ? "one after another" : fmt::format("up to {} at once", at_once);
}

std::uint64_t Ensemble::launches() const {
    std::uint64_t sum = 0;
    for (const auto& lane : lanes_) sum += lane->batch.launches();
    return sum;
}

// With two, the GPU steps one half of the variants while the host reads the other's probes. A
// device that OpenCL opens again is another context, with which it would only take turns.
std::size_t Ensemble::open_lanes(std::size_t particles) {
    if (particles < particles_for_two_lanes || engine_.device()->info().backend != Backend::cuda)
        return 1;
    if (lanes_.size() == 1) {
        SolverOptions options = engine_.options();
        options.backend = Backend::cuda;
        options.device = engine_.device()->info().index;
        lanes_.push_back(std::make_unique<Lane>(Engine(options), threads_));
    }
    return lanes_.size();
}

Accumulate Ensemble::strategy_for(const Model& model, const Engine& engine) {
    const std::lock_guard lock(choosing_);
    if (!accumulate_) {
        accumulate_ = engine.device() == nullptr ? Accumulate::gather
                                                 : start_on_device(model, engine).accumulate;
    }
    return *accumulate_;
}

void Ensemble::run_alone(const Variants& variants, std::size_t index, const Model& model,
                         const Engine& engine) {
    const Engine settled = engine.with(strategy_for(model, engine));
    variants.run(index, model, *start_simulation(model, settled).solver);
}

std::vector<std::exception_ptr> Ensemble::run(const Variants& variants) {
    Failures failures(variants.count);
    if (variants.count == 0) return failures;
    if (on_the_host()) {
        run_on_threads(variants, failures);
        return failures;
    }
    for (std::size_t first = 0; merges() && first < variants.count;)
        first = run_batch(variants, first, failures);
    for (std::size_t k = 0; k < variants.count; ++k) {
        if (merges() && !lacked_room(failures[k])) continue;
        failures[k] = failure_of([&] { run_alone(variants, k, variants.build(k), engine_); });
    }
    return failures;
}

void Ensemble::run_on_threads(const Variants& variants, Failures& failures) {
    const std::size_t workers = std::min({threads_, most_at_once_, variants.count});
    SolverOptions options = engine_.options();
    options.backend = Backend::cpu;
    options.device_options.threads = int(threads_ / workers);
    std::vector<Engine> engines;
    engines.reserve(workers);
    while (engines.size() < workers) engines.emplace_back(options);
    MemoryBudget budget(host_memory());
    share_among_threads(0, variants.count, workers, [&](std::size_t k, std::size_t worker) {
        failures[k] = failure_of([&] {
            MemoryBudget::Share share(budget);
            const Model model = variants.build(k);
            share.resize(room_for(model, engine_));
            run_alone(variants, k, model, engines[worker]);
        });
    });
}

std::size_t Ensemble::run_batch(const Variants& variants, std::size_t first, Failures& failures) {
    std::vector<std::optional<Model>> models(1);
    std::vector<std::size_t> bytes(1);
    std::atomic<std::size_t> particles = 0;
    const auto build = [&](std::size_t k, std::size_t /*worker*/) {
        failures[first + k] = nullptr;
        if (particles > particles_in_a_batch) return;
        failures[first + k] = failure_of([&] {
            models[k] = variants.build(first + k);
            particles += models[k]->particles.size() + models[k]->walls.size() + 1;
            bytes[k] = room_for(*models[k], engine_);
        });
    };
    build(0, 0);
    if (failures[first]) return first + 1;

    const std::size_t fitting = particles_in_a_batch / particles;
    failures[first] = failure_of([&] {
        strategy_for(*models[0], engine_);
        if (fitting < smallest_batch) run_alone(variants, first, *models[0], engine_);
    });
    if (failures[first] || fitting < smallest_batch) return first + 1;

    std::size_t count = std::min({fitting, most_at_once_, variants.count - first});
    models.resize(count);
    bytes.resize(count);
    share_among_threads(1, count, threads_, build);
    // Later variants may be larger than the first, and fill the batch sooner.
    for (std::size_t k = 1; k < count; ++k) {
        if (!models[k] && !failures[first + k]) count = k;
    }
    models.resize(count);

    const auto job = [&](std::size_t k, ComputeDevice& device) {
        if (failures[first + k]) return;
        const Model model = std::move(*models[k]);
        // A batch has one precision, so this variant waits to run alone.
        if (precision_for(model, engine_.options()) != engine_.precision()) throw ArenaFull();
        const auto solver =
            make_device_solver(model, device, engine_.precision(), engine_.options().point_layout);
        solver->load(model.particles);
        solver->start(*accumulate_);
        variants.run(first + k, model, *solver);
    };
    const std::size_t lanes = open_lanes(particles);
    const auto run_lane = [&](std::size_t lane) {
        std::vector<std::size_t> own;
        std::size_t arena = 0;
        for (std::size_t k = lane; k < count; k += lanes) {
            own.push_back(k);
            arena += bytes[k];
        }
        // OpenCL promises no larger buffer.
        arena = std::min(arena, engine_.device()->info().memory / 4);
        const Failures thrown = lanes_[lane]->batch.run(
            own.size(), arena, [&](std::size_t k, ComputeDevice& device) { job(own[k], device); });
        for (std::size_t k = 0; k < own.size(); ++k) {
            if (thrown[k]) failures[first + own[k]] = thrown[k];
        }
    };
    Failures breakdowns(lanes);
    share_among_threads(0, lanes, lanes, [&](std::size_t lane, std::size_t /*worker*/) {
        breakdowns[lane] = failure_of([&] { run_lane(lane); });
    });
    for (const std::exception_ptr& breakdown : breakdowns) {
        if (breakdown) std::rethrow_exception(breakdown);
    }
    return first + count;
}

}  // namespace springtide
