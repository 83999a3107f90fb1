// springtide bench: chooses the parts, runs them, and sums up their figures.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "api/commands/bench/parts.hpp"
#include "api/commands/bench/picture_parts.hpp"
#include "api/objects/inside.hpp"
#include "benchmarks/run_benchmark.hpp"
#include "benchmarks/scenes.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/io/text/suggest.hpp"

namespace springtide::commands {
namespace {

struct BenchPart {
    const char* name;
    std::string (*run)(Bench& bench);
    bool in_summary = true;
    bool unasked = true;  // whether plain `bench` runs it
};

template <void (*Time)(const Options&, const Engine&, Report&)>
std::string of_pictures(Bench& bench) {
    Time(bench.options, bench.engine, bench.report);
    return "";
}

// Set-up comes first, so that it finds nothing warm.
constexpr std::array every_part{BenchPart{"setup", bench_setup},
                                BenchPart{"sph", bench_sph},
                                BenchPart{"kleefsman", bench_kleefsman},
                                BenchPart{"cpu", bench_cpu},
                                BenchPart{"opencl", bench_opencl},
                                BenchPart{"features", bench_features},
                                BenchPart{"small", bench_small},
                                BenchPart{"sort", bench_sort},
                                BenchPart{"soft", bench_soft},
                                BenchPart{"stiff", bench_stiff},
                                BenchPart{"coupled", bench_coupled},
                                BenchPart{"frames", bench_frames},
                                BenchPart{"capacity", bench_capacity},
                                BenchPart{"springs", bench_springs, false},
                                BenchPart{"scaling", bench_scaling, false},
                                BenchPart{"ranks", bench_ranks, false, false},
                                BenchPart{"batch", bench_batch, false},
                                BenchPart{"surface", bench_surface, false},
                                BenchPart{"passes", of_pictures<bench_passes>, false},
                                BenchPart{"network", of_pictures<bench_network>, false},
                                BenchPart{"render", of_pictures<bench_render>, false}};

// An option of one part asks for that part. One that several share does so only on its own.
std::vector<BenchPart> chosen_parts(const Options& options, const BenchOptions& own) {
    const std::vector<std::string> known = bench_part_names();
    for (const std::string& name : own.only) {
        if (std::ranges::find(known, name) == known.end())
            throw InputError(
                "--only " + name,
                "there is no such part." + suggest(name, Words(known.begin(), known.end())));
    }
    std::set<std::string> names(own.only.begin(), own.only.end());
    if (!own.spacings.empty()) names.insert("sph");
    if (own.only.empty() && own.lattice) names.insert("springs");
    if (own.only.empty() && (!options.overrides.empty() || options.steps != Solver::any_number))
        names.insert("sph");
    std::vector<BenchPart> parts;
    std::ranges::copy_if(every_part, std::back_inserter(parts), [&](const BenchPart& part) {
        return (names.empty() && part.unasked) || names.contains(part.name) ||
               (part.in_summary && names.contains("targets"));
    });
    return parts;
}

// One that fails loses nothing of the others.
void run_part(const BenchPart& part, Bench& bench) {
    const Stopwatch stopwatch;
    std::string failure;
    try {
        bench.summary.skip(part.name, part.run(bench));
    } catch (const std::runtime_error& error) {
        failure = error.what();
    } catch (const std::bad_alloc&) {
        failure = "Out of memory.";
    }
    bench.report.json["seconds"][part.name] = stopwatch.seconds();
    if (failure.empty()) return;
    bench.options.console.say(fmt::format("The part \"{}\" failed: {}", part.name, failure));
    bench.summary.skip(part.name, "it failed");
    bench.report.json["failures"][part.name] = failure;
    bench.report.json["error"] = failure;
    bench.report.exit_status = 1;
}

}  // namespace

std::vector<std::string> bench_part_names() {
    std::vector<std::string> names{"targets"};
    for (const BenchPart& part : every_part) names.emplace_back(part.name);
    return names;
}

Report run_bench(const Options& options, const BenchOptions& own) {
    if (options.solver.reference)
        throw InputError("--backend reference",
                         "the reference is not built for speed; choose another back end.");
    // Bad input is refused before anything is timed.
    const std::vector<BenchPart> parts = chosen_parts(options, own);
    const SceneDefinition scene = dam_break_scene(0.1, options.overrides);
    if (scene.fluids.empty()) throw InputError("--set", "the dam break must keep its fluid.");
    if (!own.data.empty()) measured_heights(scene, own.data);

    const Stopwatch total;
    const Engine engine = engine_of(api::open(options.solver));
    const DeviceInfo& device = engine.device()->info();
    const BenchSize suited =
        device.gpu && device.memory > 6'000'000'000 ? BenchSize::full : BenchSize::small;
    Report report;
    Bench bench{options, own, engine, total.seconds(), own.size.value_or(suited), report};
    announce(options.console, engine, report);
    report.json["size"] = bench.by_size<std::string>("full", "small", "tiny");
    for (const char* key : {"targets", "seconds", "failures"}) report.json[key] = Json::object();
    for (const BenchPart& part : parts) run_part(part, bench);
    report.json["seconds"]["total"] = total.seconds();
    report.json["targets"] = bench.summary.json();
    bench.print(bench.summary.text());
    return report;
}

}  // namespace springtide::commands
