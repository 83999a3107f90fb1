// The part of bench that starts this program on several ranks, and compares that with one.
#include <fmt/ranges.h>

#include <future>

#include "api/commands/bench/parts.hpp"
#include "benchmarks/launch.hpp"
#include "benchmarks/scenes.hpp"
#include "benchmarks/temporary_folder.hpp"
#include "engine/io/text/text_file.hpp"

namespace springtide::commands {
namespace {

// Water that begins to slosh in a tank so many metres long.
std::string tank_of(int length, double spacing) {
    return fmt::format(R"(simulation = {{ spacing = {1}, duration = 1, gravity = [0, 2, -9.81] }}
output.interval = 1
sph.sound_speed = 40
fluid = [{{ name = "water", box = {{ min = [0, 0, 0], max = [{0}, 0.5, 0.5] }} }}]
wall = [{{ name = "tank", box = {{ min = [0, 0, 0], max = [{0}, 0.5, 0.6] }}, container = true }}]
)",
                       length, spacing);
}

class RankBench {
  public:
    explicit RankBench(Bench& bench)
        : bench_(bench),
          ranks_(std::clamp(usable_threads() / 2, 2, 8)),
          threads_(std::clamp(usable_threads() / ranks_, 1, 2)) {}

    void weak_scaling() {
        say(fmt::format("Timing {0} runs side by side, and one that is {0} times as large.",
                        ranks_));
        const double spacing = bench_.by_size(0.0125, 0.025, 0.05);
        const Arguments arguments = joined(on_cpu(threads_), steps(200));
        std::vector<std::future<Json>> apart;
        apart.reserve(ranks_);
        for (int k = 0; k < ranks_; ++k)
            apart.push_back(std::async(std::launch::async,
                                       [&] { return run(1, tank_of(1, spacing), arguments); }));
        Json slowest = apart[0].get();
        for (std::future<Json>& one : std::span(apart).subspan(1)) {
            if (Json other = one.get(); step_of(other) > step_of(slowest))
                slowest = std::move(other);
        }
        const Json shared = run(ranks_, tank_of(ranks_, spacing), arguments);
        note("weak_scaling", 100 * step_of(slowest) / step_of(shared), slowest, shared);
    }

    void dam_break() {
        say(fmt::format("Timing the dam break on one rank and on {}.", ranks_));
        const std::string scene = dam_break_scene(0.02, {}).text;
        const Arguments size{"--set",
                             fmt::format("simulation.spacing={}", bench_.by_size(0.02, 0.04, 0.1)),
                             "--until", bench_.by_size<std::string>("6", "1", "0.05")};
        const Json alone = run(1, scene, joined(size, on_cpu(ranks_ * threads_)));
        const Json shared = run(ranks_, scene, joined(size, on_cpu(threads_)));
        const auto seconds_of = [](const Json& report) {
            return double(report["seconds"]["total"]);
        };
        note("ranks_dam_break", seconds_of(shared) / seconds_of(alone), alone, shared);
        bench_.summary.set("imbalance", shared["sharing"]["imbalance"], size_of(shared));
    }

    void one_gpu() {
        say("Timing one rank on the GPU, and two that share it.");
        const std::string scene = tank_of(2, bench_.by_size(0.002924, 0.01, 0.05));
        const Arguments arguments =
            joined({"--backend", bench_.engine.backend_name(), "--device",
                    std::to_string(bench_.engine.device()->info().index), "--no-checkpoint"},
                   steps(1000));
        const Json alone = run(1, scene, arguments);
        const Json shared = run(2, scene, arguments);
        note("ranks_one_gpu", step_of(shared) / step_of(alone), alone, shared);
    }

    [[nodiscard]] std::string table() const { return text_table(table_); }

  private:
    using Arguments = std::vector<std::string>;

    static Arguments joined(Arguments first, const Arguments& more) {
        first.insert(first.end(), more.begin(), more.end());
        return first;
    }
    static Arguments on_cpu(int threads) {
        return {"--backend", "cpu", "--threads", std::to_string(threads), "--no-checkpoint"};
    }
    [[nodiscard]] Arguments steps(std::uint64_t most) const {
        return {"--steps", std::to_string(std::min(bench_.options.steps,
                                                   bench_.by_size<std::uint64_t>(most, 50, 9)))};
    }
    static double step_of(const Json& report) {
        return double(report["seconds"]["stepping"]) / double(report["steps"]);
    }
    static std::string size_of(const Json& shared) {
        return fmt::format("{} particles on {} ranks",
                           with_commas(shared["particles"].get<std::uint64_t>()),
                           int(shared["ranks"]));
    }

    void say(const std::string& message) const { bench_.options.console.say_next(message); }

    [[nodiscard]] Json run(int ranks, const std::string& scene, const Arguments& arguments) const {
        const TemporaryFolder folder;
        write_text_file(folder.path + "/scene.toml", scene);
        return Json::parse(
            output_of(ranks, joined({bench_.options.program, "run", folder.path + "/scene.toml",
                                     "-o", folder.path + "/run.h5", "--json"},
                                    arguments)));
    }

    void note(const char* name, double figure, const Json& alone, const Json& shared) {
        bench_.summary.set(name, figure, size_of(shared));
        bench_.report.json["ranks"][name] = {{"alone", alone}, {"shared", shared}};
        const auto count = double(shared["steps"]);
        table_.push_back({size_of(shared), "", "", four_digits(1e3 * step_of(shared))});
        for (const auto& entry : shared["sharing"]["exchanges"].items()) {
            const Json& cost = entry.value();
            if (cost["messages"] == 0) continue;
            table_.push_back({"  " + entry.key(),
                              in_bytes(std::size_t(double(cost["bytes"]) / count)),
                              fmt::format("{:.1f}", double(cost["messages"]) / count),
                              four_digits(1e3 * double(cost["seconds"]) / count)});
        }
    }

    Bench& bench_;
    int ranks_;
    int threads_;  // of each
    TextRows table_{{"A step of the busiest rank, and its exchanges", "sent", "messages", "ms"}};
};

}  // namespace

std::string bench_ranks(Bench& bench) {
    if (bench.options.program.empty()) return "it needs the program, and not the library";
    RankBench ranks(bench);
    ranks.weak_scaling();
    ranks.dam_break();
    if (bench.engine.device()->info().gpu) ranks.one_gpu();
    bench.print(ranks.table());
    return "it needs a GPU";
}

}  // namespace springtide::commands
