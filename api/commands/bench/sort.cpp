// springtide bench --only sort.
#include <fmt/format.h>

#include "api/commands/bench/parts.hpp"
#include "benchmarks/sort_benchmark.hpp"

namespace springtide::commands {

std::string bench_sort(Bench& bench) {
    const auto pairs = bench.by_size<std::size_t>(100'000'000, 10'000'000, 10'000);
    const std::string size = with_commas(pairs) + " pairs";
    std::vector<Engine> engines = bench.cuda_and_opencl();
    if (engines.empty()) engines.push_back(bench.engine);
    bench.report.json["sort"]["pairs"] = pairs;
    TextRows rows{{"Radix sort of " + size, "ms"}};
    std::vector<double> times;
    for (const Engine& engine : engines) {
        bench.options.console.say_next(
            fmt::format("Timing the sort on {}.", engine.backend_name()));
        const double milliseconds = times.emplace_back(benchmark_sort(*engine.device(), pairs));
        rows.push_back({engine.backend_name(), four_digits(milliseconds)});
        bench.report.json["sort"]["ms"][engine.backend_name()] = milliseconds;
        if (engine.device() == bench.engine.device()) bench.summary.set("sort", milliseconds, size);
    }
    if (times.size() == 2) bench.summary.set("sort_opencl", times[1] / times[0], size);
    bench.print(text_table(rows));
    return needs_both;
}

}  // namespace springtide::commands
