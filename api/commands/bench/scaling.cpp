// The part of bench that shows how cost grows with the number of walls and bodies.
#include <fmt/format.h>

#include "api/commands/bench/parts.hpp"
#include "benchmarks/scenes.hpp"

namespace springtide::commands {

std::string bench_scaling(Bench& bench) {
    TextRows table{
        {"scene", "count", "set-up, s", "step, ms", "set-up for each, ms", "step for each, µs"}};
    for (const auto& [name, scene_of] : {std::pair{"soft body on walls", &soft_body_on_tiles},
                                         {"fluid on walls", &fluid_on_tiles},
                                         {"rigid bodies in fluid", &blocks_in_fluid}}) {
        for (const int count :
             bench.by_size<std::vector<int>>({100, 1000, 10000}, {100, 1000}, {4})) {
            bench.options.console.say_next(fmt::format("Timing the scaling: {}, {}.", name, count));
            const StepBenchmark result = bench.time_steps(scene_of(count), 100, bench.engine);
            table.push_back({name, with_commas(count), fmt::format("{:.3g}", result.setup_seconds),
                             fmt::format("{:.3g}", result.ms_per_step),
                             fmt::format("{:.3g}", 1e3 * result.setup_seconds / count),
                             fmt::format("{:.3g}", 1e3 * result.ms_per_step / count)});
            Json row = json_of(result);
            row.update(Json{{"scene", name}, {"count", count}});
            bench.report.json["scaling"].push_back(row);
        }
    }
    bench.print(text_table(table));
    return "";
}

}  // namespace springtide::commands
