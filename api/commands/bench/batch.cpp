// springtide bench --only batch: many variants at once, against one after another.

#include <fmt/format.h>

#include "api/commands/bench/parts.hpp"
#include "benchmarks/batch_benchmark.hpp"

namespace springtide::commands {

std::string bench_batch(Bench& bench) {
    TextRows rows{{"scene", "particles", "variants", "accumulate", "steps", "together",
                   "one after another", "gain", "difference"}};
    const auto starting = [&](const std::string& name) {
        bench.options.console.say_next(fmt::format("Timing variants of a {}.", name));
    };
    for (const BatchBenchmark& result : benchmark_batches(bench.engine, starting)) {
        const double gain = result.seconds_alone / result.seconds;
        rows.push_back({result.name, with_commas(result.particles), with_commas(result.variants),
                        result.accumulate, with_commas(result.steps),
                        fmt::format("{:.3f} s", result.seconds),
                        fmt::format("{:.3f} s", result.seconds_alone), fmt::format("{:.1f}", gain),
                        fmt::format("{:.2g}", result.difference)});
        bench.report.json["batch"].push_back({{"name", result.name},
                                              {"particles", result.particles},
                                              {"variants", result.variants},
                                              {"accumulate", result.accumulate},
                                              {"steps", result.steps},
                                              {"launches", result.launches},
                                              {"seconds", result.seconds},
                                              {"timed_alone", result.timed_alone},
                                              {"seconds_alone", result.seconds_alone},
                                              {"gain", gain},
                                              {"difference", result.difference}});
    }
    bench.print(text_table(rows));
    return "";
}

}  // namespace springtide::commands
