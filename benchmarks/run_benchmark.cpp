#include "benchmarks/run_benchmark.hpp"

#include <algorithm>

#include "benchmarks/temporary_folder.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/io/run/recorder.hpp"
#include "engine/io/run/run_columns.hpp"
#include "engine/model/setup/build_model.hpp"
#include "studies/compare/measurements.hpp"
#include "studies/compare/score.hpp"

namespace springtide {
namespace {

// As `run` has it.
constexpr double checkpoint_seconds = 300;

RunBenchmark timed_run(const SceneDefinition& scene, const Engine& engine,
                       const std::string& path) {
    RunBenchmark result;
    const Stopwatch total;
    const Model model = build_model(scene);
    const StartedSolver simulation = start_simulation(model, engine);
    RunFile file(path, false, model,
                 {"bench", engine.backend_name(), engine.device_name(), simulation.accumulate,
                  engine.precision() == Precision::double_});
    result.setup_seconds = total.seconds();
    const auto note_time = [&](const SolverStatus& /*status*/) {
        result.stepping_seconds = total.seconds() - result.setup_seconds;
        return true;
    };
    const RunResult outcome =
        record_run(model, *simulation.solver, file, {scene.simulation.duration}, note_time, {},
                   {checkpoint_seconds, {}, {}});
    result.closing_seconds = total.seconds() - result.setup_seconds - result.stepping_seconds;
    if (outcome.outcome != "finished") throw RunError(outcome.failure);

    const SolverStatus& status = simulation.solver->status();
    result.particles = model.particles.size();
    result.accumulate = simulation.accumulate;
    result.steps = status.steps;
    result.simulated = status.time;
    result.lost = status.lost(model);
    result.frames = outcome.frames;
    result.file_bytes = std::filesystem::file_size(path);
    result.output_seconds = outcome.output_seconds;
    return result;
}

void survey_densities(const std::string& path, double rest, WholeRunBenchmark& result) {
    for (std::size_t frame = 0; frame < result.run.frames; ++frame) {
        const RunColumns columns = read_run_columns(path, {"density"}, {long(frame), {}});
        const std::vector<double>& densities = columns.values[0];
        if (densities.empty()) continue;
        const auto share = [&](auto test) {
            return double(std::ranges::count_if(densities, test)) / double(densities.size());
        };
        const double compressed = share([&](double density) { return density > 1.01 * rest; });
        const double expanded = share([&](double density) { return density < 0.99 * rest; });
        result.share_compressed = std::max(result.share_compressed, compressed);
        result.share_expanded = std::max(result.share_expanded, expanded);
        if (1 - compressed - expanded >= result.share_near_rest) continue;
        result.share_near_rest = 1 - compressed - expanded;
        result.worst_frame = frame;
    }
}

}  // namespace

RunBenchmark benchmark_run(const SceneDefinition& scene, const Engine& engine) {
    const TemporaryFolder folder;
    return timed_run(scene, engine, folder.path + "/run.h5");
}

std::vector<Trace> measured_heights(const SceneDefinition& scene, const std::string& file) {
    std::vector<Channel> channels;
    for (const ProbeDefinition& probe : scene.probes) {
        if (probe.kind == ProbeKind::height) channels.push_back({probe.name, probe.name, "", "m"});
    }
    Pairing pairing;
    pairing.chosen.resize(channels.size(), true);
    const Measurements data = read_measurements(file, channels, pairing);
    std::vector<Trace> traces;
    traces.reserve(data.columns.size());
    for (const MeasuredColumn& column : data.columns)
        traces.push_back({channels[column.channel].name, data.places, column.values});
    return traces;
}

WholeRunBenchmark benchmark_whole_run(const SceneDefinition& scene, const Engine& engine,
                                      const std::vector<Trace>& heights) {
    const TemporaryFolder folder;
    const std::string path = folder.path + "/run.h5";
    WholeRunBenchmark result;
    result.run = timed_run(scene, engine, path);
    survey_densities(path, scene.fluids.front().density, result);
    const RunSummary run = summarise_run(path);
    for (const Trace& measured : heights) {
        const auto probe = std::ranges::find(run.probes, measured.name, &ProbeSummary::name);
        if (const auto scored = score({probe->name, run.probe_times, probe->values}, measured, {}))
            result.height_errors[measured.name] = scored->rms;
    }
    return result;
}

FrameBenchmark benchmark_frames(SceneDefinition scene, const Engine& engine,
                                std::uint64_t steps_a_frame, std::uint64_t frames) {
    FrameBenchmark result;
    Accumulate accumulate = Accumulate::gather;
    {
        Model model = build_model(scene);
        // A fixed step puts the frames exactly so many apart.
        const double step = 0.9 * model.numerics.step_at_rest();
        scene.simulation.time_step = model.scene.simulation.time_step = step;
        scene.output.interval = double(steps_a_frame) * step;
        scene.simulation.duration = double(frames) * scene.output.interval;
        const StartedDeviceSolver bare = start_on_device(model, engine);
        accumulate = bare.accumulate;
        const Stopwatch stepping;
        for (std::uint64_t k = 1; k <= frames; ++k)
            bare.solver->run_to(double(k) * scene.output.interval);
        result.bare_seconds = stepping.seconds();
    }
    result.run = benchmark_run(scene, engine.with(accumulate));
    return result;
}

}  // namespace springtide
