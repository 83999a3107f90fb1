// springtide layout: draw a graph.
#include "studies/graph_layout/layout.hpp"
#include "api/objects/inside.hpp"

#include <fmt/format.h>

#include <future>

#include "api/commands/common/command.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/io/graph/drawing_file.hpp"

namespace springtide::commands {
namespace {

namespace fs = std::filesystem;

fs::path drawing_path(const Options& options) {
    fs::path path = options.output;
    if (path.empty()) path = fs::path(options.input).filename().replace_extension(".svg");
    check_output(path, options);
    drawing_format(path);  // A wrong extension is refused before the work, not after it.
    return path;
}

std::string counted(std::size_t count, std::string_view thing) {
    return fmt::format("{} {}{}", with_commas(count), thing, count == 1 ? "" : "s");
}

void describe(const Graph& graph, std::size_t components, const Console& console) {
    for (const std::string& note : graph.notes) console.say(fmt::format("note: {}", note));
    console.say(fmt::format("{} and {} in {}.", counted(graph.names.size(), "node"),
                            counted(graph.edges.size(), graph.weighted ? "weighted edge" : "edge"),
                            counted(components, "component")));
    if (graph.duplicates + graph.self_loops > 0) {
        console.say(fmt::format("Left out: {} and {}.", counted(graph.duplicates, "repeated edge"),
                                counted(graph.self_loops, "self-loop")));
    }
}

}  // namespace

Report layout(const Options& options) {
    const Stopwatch total;
    if (options.solver.reference) {
        throw InputError("--backend reference",
                         "the reference solver does not draw graphs. Use --backend cpu.");
    }
    const fs::path path = drawing_path(options);

    // A GPU takes as long to open as a large graph takes to read.
    Graph graph;
    auto preparing = std::async(std::launch::async, [&] {
        graph = read_graph(options.input);
        return layout::Layout(graph, options.dimensions, options.seed);
    });
    const Engine engine = engine_of(api::open(options.solver));
    const layout::Layout plan = preparing.get();
    Report report;
    describe(graph, plan.components(), options.console);
    announce(options.console, engine, report);
    const double setup = total.seconds();

    const layout::Points points = plan.draw(engine);
    const double drawn = total.seconds();

    const std::string accumulate(name_of(layout::strategy_of(engine)));
    write_drawing(path, {graph,
                         points,
                         options.dimensions,
                         fs::path(options.input).filename().string(),
                         {{"command", options.command_line},
                          {"backend", engine.backend_name()},
                          {"device", engine.device_name()},
                          {"accumulate", accumulate}}});
    const double seconds = total.seconds();
    options.console.say(
        fmt::format("The drawing is in {}, after {:.2f} s.", path.string(), seconds));
    report.json.update(Json{{"accumulate", accumulate},
                            {"output", path.string()},
                            {"nodes", graph.names.size()},
                            {"edges", graph.edges.size()},
                            {"components", plan.components()},
                            {"duplicates", graph.duplicates},
                            {"self_loops", graph.self_loops},
                            {"weighted", graph.weighted},
                            {"dimensions", options.dimensions},
                            {"levels", plan.levels()},
                            {"seconds",
                             {{"setup", setup},
                              {"stepping", drawn - setup},
                              {"output", seconds - drawn},
                              {"total", seconds}}}});
    return report;
}

}  // namespace springtide::commands
