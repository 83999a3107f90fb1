// Times a scene at other sizes, to show where a GPU overtakes the CPU.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/model/setup/build_model.hpp"
#include "studies/ab/study.hpp"

namespace springtide {
namespace {

constexpr double size_ratio = 4;
constexpr double fewest_particles = 30;
// A small scene is grown, until the GPU has overtaken or it has about this many particles.
constexpr double most_particles = 2e5;

// Copies of a network, the last cut short to its first points and the springs among them.
NetworkDefinition resized(const NetworkDefinition& network, double factor) {
    const std::size_t period = network.points.size();
    const auto count = std::size_t(std::max(1.0, double(period) * factor));
    NetworkDefinition result{network.place,  network.name, {}, {}, {}, {}, {}, {}, {}, {}, {},
                             network.tension};
    for (std::size_t i = 0; i < count; ++i) {
        result.points.push_back(network.points[i % period]);
        result.mass.push_back(each(network.mass, i % period));
        result.velocity.push_back(each(network.velocity, i % period));
    }
    for (std::uint32_t first = 0; first < count; first += std::uint32_t(period)) {
        for (const std::uint32_t point : network.pinned) {
            if (first + point < count) result.pinned.push_back(first + point);
        }
        for (std::size_t k = 0; k < network.springs.size(); ++k) {
            const auto [a, b] = network.springs[k];
            if (first + std::max(a, b) >= count) continue;
            result.springs.push_back({first + a, first + b});
            result.stiffness.push_back(each(network.stiffness, k));
            result.damping.push_back(each(network.damping, k));
            result.breaking_strain.push_back(each(network.breaking_strain, k));
            if (!network.rest_length.empty())
                result.rest_length.push_back(each(network.rest_length, k));
        }
    }
    return result;
}

std::optional<Model> resized(SceneDefinition scene, double factor) {
    if (!scene.fluids.empty() || !scene.bodies.empty())
        scene.simulation.spacing /= std::pow(factor, 1.0 / scene.simulation.dimensions);
    for (NetworkDefinition& network : scene.networks) network = resized(network, factor);
    scene.simulation.time_step.reset();
    scene.probes.clear();
    try {
        Model model = build_model(std::move(scene));
        stir(model);
        return model;
    } catch (const InputError&) {
        return std::nullopt;  // A shape, a pin or a period is too small for this spacing.
    }
}

std::vector<Engine> rivals_of(const Engine& engine) {
    SolverOptions options = engine.options();
    options.device.reset();
    if (!repeatable(options.accumulate.value_or(Accumulate::gather))) options.accumulate.reset();
    if (engine.device()->info().backend != Backend::cpu) {
        options.backend = Backend::cpu;
        return {Engine(options), engine};
    }
    for (const Backend backend : {Backend::cuda, Backend::opencl}) {
        options.backend = backend;
        if (!list_devices(backend).devices.empty()) return {engine, Engine(options)};
    }
    return {engine};
}

}  // namespace

std::optional<double> SizeSweep::crossover() const {
    const auto lead = [](const Point& point) {
        return std::log(point.ms_per_step[0] / point.ms_per_step[1]);
    };
    if (backends.size() < 2 || points.empty() || lead(points.back()) <= 0) return std::nullopt;
    for (std::size_t k = points.size() - 1; k > 0; --k) {
        const Point& behind = points[k - 1];
        if (lead(behind) > 0) continue;
        return double(behind.particles) *
               std::pow(double(points[k].particles) / double(behind.particles),
                        lead(behind) / (lead(behind) - lead(points[k])));
    }
    return double(points.front().particles);
}

std::string SizeSweep::verdict() const {
    if (points.empty()) return "The scene could not be built at other sizes.";
    if (backends.size() < 2) return "This machine has no other back end to set against the CPU.";
    const std::optional<double> size = crossover();
    if (!size)
        return fmt::format("{} does not overtake the CPU up to {} particles.", backends[1],
                           points.back().particles);
    if (*size <= double(points.front().particles))
        return fmt::format("{} is faster than the CPU at every size, down to {} particles.",
                           backends[1], points.front().particles);
    const double unit = std::pow(10, std::floor(std::log10(*size)) - 1);
    return fmt::format("{} overtakes the CPU at about {:.0f} particles.", backends[1],
                       unit * std::round(*size / unit));
}

SizeSweep sweep_sizes(const Model& model, const Engine& engine,
                      const std::function<void(std::string_view)>& tell) {
    const std::vector<Engine> engines = rivals_of(engine);
    SizeSweep sweep;
    for (const Engine& one : engines) sweep.backends.push_back(one.backend_name());
    const auto own = double(model.particles.size());
    for (int power = -int(std::max(0.0, std::log(own / fewest_particles) / std::log(size_ratio)));;
         ++power) {
        const double factor = std::pow(size_ratio, power);
        const bool undecided =
            engines.size() > 1 && engines[1].device()->info().gpu && !sweep.crossover();
        if (power > 0 &&
            (own * factor > most_particles || (!undecided && sweep.points.size() >= 4)))
            break;
        const std::optional<Model> sized = resized(model.scene, factor);
        if (!sized ||
            (!sweep.points.empty() && sized->particles.size() <= sweep.points.back().particles))
            continue;
        tell(fmt::format("Timing {} particles.", sized->particles.size()));
        SizeSweep::Point point{sized->particles.size(), {}, {}};
        bool sound = true;
        for (std::size_t k = 0; k < engines.size(); ++k) {
            const StartedDeviceSolver started = start_on_device(*sized, engines[k]);
            point.accumulate[k] = started.accumulate;
            point.ms_per_step[k] =
                time_in_turns({repeated_steps(*sized, *started.solver)}, {7, 0.01, 0.5})
                    .front()
                    .median;
            sound = sound && !started.solver->status().fault;
        }
        if (sound) sweep.points.push_back(point);
    }
    return sweep;
}

}  // namespace springtide
