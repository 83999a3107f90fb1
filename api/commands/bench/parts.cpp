#include "api/commands/bench/parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/commands/bench/kernel_rows.hpp"

namespace springtide::commands {
namespace {

double particles_in(const StepBenchmark& result) {
    return double(result.fluid_particles + result.wall_particles + result.solid_points);
}

}  // namespace

StepBenchmark Bench::time_steps(const SceneDefinition& scene, std::uint64_t steps,
                                const Engine& on) const {
    return benchmark_step(scene, on,
                          std::min({steps, options.steps, by_size<std::uint64_t>(steps, 30, 3)}));
}

Engine Bench::engine_on(Backend backend, int index, int threads) const {
    SolverOptions other = engine.options();
    if (backend != engine.device()->info().backend) other.accumulate.reset();
    other.backend = backend;
    other.device = index;
    if (threads > 0) other.device_options.threads = threads;
    return Engine(other);
}

std::vector<Engine> Bench::cuda_and_opencl() const {
    const DeviceInfo& device = engine.device()->info();
    const Backend other = device.backend == Backend::cuda ? Backend::opencl : Backend::cuda;
    const DeviceList list = list_devices(other);
    const auto same_gpu = std::ranges::find(list.devices, device.name, &DeviceInfo::name);
    if (!device.gpu || same_gpu == list.devices.end()) return {};
    std::vector<Engine> engines{engine, engine_on(other, same_gpu->index)};
    if (other == Backend::cuda) std::swap(engines[0], engines[1]);
    return engines;
}

void Bench::print(const std::string& paragraph) {
    if (!report.text.empty() && !paragraph.empty()) report.text += '\n';
    report.text += paragraph;
}

std::string count_of(const StepBenchmark& result) {
    std::string fluid = with_commas(result.fluid_particles) + " particles";
    std::string solid = with_commas(result.solid_points) + " points";
    if (result.solid_points == 0) return fluid;
    return result.fluid_particles == 0 ? solid : fmt::format("{} and {}", fluid, solid);
}

Json json_of(const StepBenchmark& result) {
    return {{"spacing", result.spacing},
            {"particles", result.fluid_particles},
            {"wall_particles", result.wall_particles},
            {"solid_points", result.solid_points},
            {"accumulate", result.accumulate},
            {"time", result.simulated},
            {"steps", result.steps},
            {"ms_per_step", result.ms_per_step},
            {"ns_per_particle", 1e6 * result.ms_per_step / particles_in(result)},
            {"device_bytes", result.device_bytes},
            {"bytes_per_particle", double(result.device_bytes) / particles_in(result)},
            {"model_seconds", result.model_seconds},
            {"setup_seconds", result.setup_seconds},
            {"first_step_seconds", result.first_step_seconds},
            {"kernel_ms", result.kernel_ms}};
}

std::string step_table(const std::string& title, const StepColumns& columns) {
    TextRows rows{{title},        {"fluid particles"}, {"wall particles"}, {"solid points"},
                  {"accumulate"}, {"set-up (s)"},      {"device memory"},  {"bytes a particle"},
                  {"steps"},      {"ns a particle"},   {"ms a step"}};
    std::vector<std::map<std::string, double>> kernels;
    for (const auto& [heading, result] : columns) {
        const std::vector<std::string> cells{
            heading,
            with_commas(result.fluid_particles),
            with_commas(result.wall_particles),
            with_commas(result.solid_points),
            result.accumulate,
            fmt::format("{:.2f}", result.setup_seconds),
            in_bytes(result.device_bytes),
            fmt::format("{:.0f}", double(result.device_bytes) / particles_in(result)),
            with_commas(result.steps),
            four_digits(1e6 * result.ms_per_step / particles_in(result)),
            fmt::format("{:.4f}", result.ms_per_step)};
        for (std::size_t k = 0; k < rows.size(); ++k) rows[k].push_back(cells[k]);
        kernels.push_back(result.kernel_ms);
    }
    std::erase_if(rows, [](const std::vector<std::string>& row) {
        return std::all_of(row.begin() + 1, row.end(),
                           [](const std::string& cell) { return cell == "0"; });
    });
    add_kernel_rows(rows, kernels, 4);
    return text_table(rows);
}

}  // namespace springtide::commands
