// Parses the command line, runs one command, and turns its end into an exit status.
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "cli/commands.hpp"
#include "engine/model/errors.hpp"
#include "solvers/histogram/histogram.hpp"

namespace springtide::cli {
namespace {

// An option that takes one of a few words.
template <class Value>
void add_choice(CLI::App& command, const std::string& name, const std::string& help,
                const std::vector<std::pair<std::string, Value>>& choices,
                std::function<void(Value)> take) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& choice : choices) words.push_back(choice.first);
    const auto choose = [=](const std::string& word) {
        const auto found = std::find(words.begin(), words.end(), word);
        if (found == words.end()) {
            throw InputError(name + " " + word,
                             fmt::format("the choices are {}.", fmt::join(words, ", ")));
        }
        take(choices[std::size_t(found - words.begin())].second);
    };
    command.add_option_function<std::string>(name, choose, help)
        ->type_name(fmt::format("{}", fmt::join(words, "|")));
}

// Unlike CLI11's own range, this refuses NaN, and says what it wants in plain words.
CLI::Validator between(double least, double most) {
    const auto objection = [=](const std::string& text) {
        double value = NAN;
        const auto end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
        if (end == text.data() + text.size() && value >= least && value <= most)
            return std::string();
        return fmt::format("needs a number from {:g} to {:g}, not \"{}\"", least, most, text);
    };
    return {objection, ""};
}

void add_precision(CLI::App& command, SolverOptions& solver) {
    add_choice<Precision>(command, "--precision", "Default: single",
                          {{"single", Precision::single}, {"double", Precision::double_}},
                          [&](Precision precision) { solver.precision = precision; });
}

void add_solver_options(CLI::App& command, SolverOptions& solver) {
    using Choice = std::pair<std::optional<Backend>, bool>;
    add_choice<Choice>(command, "--backend", "auto takes CUDA, then an OpenCL GPU, then the CPU",
                       {{"auto", {}},
                        {"cuda", {Backend::cuda, false}},
                        {"opencl", {Backend::opencl, false}},
                        {"cpu", {Backend::cpu, false}},
                        {"reference", {std::nullopt, true}}},
                       [&](Choice choice) { std::tie(solver.backend, solver.reference) = choice; });
    command.add_option("--device", solver.device, "The device's number, from `springtide devices`")
        ->type_name("N");
    command.add_option("--threads", solver.device_options.threads, "CPU threads (default: all)")
        ->check(between(1, 1024))
        ->type_name("N");
    add_choice<int>(command, "--vector-bits", "The CPU's vector width (default: the widest)",
                    {{"128", 128}, {"256", 256}, {"512", 512}},
                    [&](int bits) { solver.device_options.vector_bits = bits; });
    add_choice<std::optional<Accumulate>>(
        command, "--accumulate", "How forces are summed; auto takes the fastest",
        {{"auto", {}},
         {"gather", Accumulate::gather},
         {"atomic", Accumulate::atomic},
         {"cas", Accumulate::cas},
         {"fixed", Accumulate::fixed}},
        [&](std::optional<Accumulate> accumulate) { solver.accumulate = accumulate; });
    add_precision(command, solver);
    command.add_flag("--deterministic", solver.deterministic,
                     "The same bits on every run with this device and build");
    command.add_flag_callback(
        "--portable", [&] { solver.device_options.tuned = false; },
        "Run the portable twin of every tuned kernel");
    command.add_flag_callback(
        "--no-fast-maths", [&] { solver.device_options.fast_maths = false; },
        "Divide and take roots exactly, and keep denormal numbers");
}

void add_overrides(CLI::App& command, Options& options) {
    // One value at a time, and taken whole: CLI11 would split one in brackets at its commas.
    command
        .add_option("--set", options.overrides,
                    "Override a scene value, as in simulation.spacing=0.01")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
}

void add_ab_options(CLI::App& command, Options& options) {
    command.add_option("scene", options.input, "A scene file")->required()->type_name("SCENE.toml");
    command.add_option("--report", options.output, "Write a report with charts")
        ->type_name("OUT.html");
    command.add_flag("--overwrite", options.overwrite, "Replace an existing report");
    command
        .add_option("--until", options.until,
                    "Measure on the state at this simulated time (default: 0)")
        ->check(between(0, 1e12))
        ->type_name("SECONDS");
    const std::vector<std::string> axes{"backend", "precision", "maths", "layout", "size", "all"};
    const auto choose = [&options, axes](const std::vector<std::string>& words) {
        for (std::size_t k = 0; k + 1 < axes.size(); ++k) {
            const auto names_it = [&](const std::string& word) {
                return word == axes[k] || word == "all";
            };
            if (std::any_of(words.begin(), words.end(), names_it))
                options.axes.push_back(StudyAxis(k));
        }
    };
    command
        .add_option_function<std::vector<std::string>>(
            "--vary", choose, "Compare along more axes, separated by commas")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(axes))
        ->type_name("AXES");
}

void add_histogram_options(CLI::App& command, Options& options) {
    HistogramOptions& histogram = options.histogram;
    command.add_option("file", options.input, "A table, such as CSV, or a run file")
        ->required()
        ->type_name("FILE");
    command
        .add_option("--by", histogram.by, "The column to bin by; in a run x, y, z, speed and so on")
        ->required()
        ->type_name("COLUMN");
    command.add_option("--weight", histogram.weight, "The column to sum (default: 1 for each row)")
        ->type_name("COLUMN");
    command.add_option("--bins", histogram.bins, "Default: 10")
        ->check(between(1, most_bins))
        ->type_name("N");
    command.add_option("--range", histogram.range, "Default: from the least value to the greatest")
        ->expected(2)
        ->allow_extra_args(false)
        ->check(between(-1e300, 1e300))
        ->type_name("LO HI");
    command
        .add_option("--frame", histogram.frame,
                    "Of a run: its number, from the end if negative (default: -1)")
        ->type_name("N|all");
    command
        .add_option("--object", histogram.object, "Of a run: take this object's particles alone")
        ->type_name("NAME");
    add_solver_options(command, options.solver);
}

using Command = Report (*)(const Options&);

void define_commands(CLI::App& app, Options& options, Command& chosen) {
    const auto add = [&](const std::string& name, Command command,
                         const std::string& help) -> CLI::App& {
        CLI::App& subcommand =
            *app.add_subcommand(name, help)->callback([&chosen, command] { chosen = command; });
        subcommand.add_flag("--json", options.json, "Print one JSON object on standard output");
        return subcommand;
    };

    CLI::App& running = add("run", run, "Simulate a scene, headless");
    running.add_option("scene", options.input, "A scene file")->required()->type_name("SCENE.toml");
    running
        .add_option("-o,--output", options.output,
                    "Default: the scene's name with .h5, in this folder")
        ->type_name("OUT.h5");
    running.add_flag("--overwrite", options.overwrite, "Replace an existing output");
    running.add_option("--until", options.until, "Stop at this simulated time")
        ->check(between(0, 1e12))
        ->type_name("SECONDS");
    running.add_option("--steps", options.steps, "Stop after this many steps")
        ->check(between(0, 1e18))
        ->type_name("N");

    CLI::App& checking =
        add("check", check, "Read a scene; report counts, memory, time step and warnings");
    checking.add_option("scene", options.input, "A scene file")
        ->required()
        ->type_name("SCENE.toml");
    add_overrides(checking, options);
    add_precision(checking, options.solver);

    add("info", info, "Describe a run")
        .add_option("run", options.input, "A run file")
        ->required()
        ->type_name("RUN.h5");
    add("devices", devices, "List the devices");

    CLI::App& validating = add("validate", validate,
                               "Check a back end against the reference solver and exact solutions");
    validating
        .add_option("scene", options.input, "Check on this scene instead of the built-in cases")
        ->type_name("SCENE.toml");

    CLI::App& benching =
        add("bench", bench, "Time an SPH step at several sizes, and the forces of springs");
    add_choice<std::string>(benching, "--only", "Run one benchmark",
                            {{"sph", "sph"}, {"springs", "springs"}},
                            [&](const std::string& suite) { options.suite = suite; });
    benching
        .add_option("--lattice", options.lattice,
                    "Points along the lattice's side; the network grows with it")
        ->check(between(4, 280))
        ->type_name("N");
    benching
        .add_option("--spacing", options.spacings,
                    "The sizes to time (default: those that suit the device)")
        ->check(between(1e-4, 0.2))
        ->type_name("METRES");
    benching.add_option("--steps", options.steps, "Time at most this many steps")
        ->check(between(1, 1e18))
        ->type_name("N");

    CLI::App& comparing =
        add("ab", ab, "Compare the accumulation strategies on a scene and device");
    add_ab_options(comparing, options);
    add_histogram_options(
        add("histogram", histogram, "Count, sum and mean per bin, over a table or a run"), options);

    CLI::App& drawing = add("layout", layout, "Draw a graph, with springs for its edges");
    drawing.add_option("graph", options.input, "An edge list or a Matrix Market file")
        ->required()
        ->type_name("GRAPH");
    drawing
        .add_option(
            "-o,--output", options.output,
            "An .svg, .csv or .h5 file. Default: the graph's name with .svg, in this folder")
        ->type_name("OUT");
    drawing.add_flag("--overwrite", options.overwrite, "Replace an existing output");
    add_choice<int>(drawing, "--dimensions", "Default: 2", {{"2", 2}, {"3", 3}},
                    [&](int dimensions) { options.dimensions = dimensions; });
    drawing.add_option("--seed", options.seed, "Another seed gives another drawing")
        ->check(between(0, 4294967295))
        ->type_name("N");
    add_solver_options(drawing, options.solver);

    for (CLI::App* command : {&running, &validating, &benching, &comparing}) {
        add_overrides(*command, options);
        add_solver_options(*command, options.solver);
    }
}

// As a shell would read it back.
std::string quoted(const std::string& word) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("-_./=+,:").find(char(c)) != std::string_view::npos;
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
    std::string text(1, '\'');
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return text + "'";
}

Report failure(const std::string& message, int exit_status) {
    say(message);
    return {"", {{"error", message}}, exit_status};
}

Report dispatch(int count, char** words, Options& options) {
    CLI::App app("Springtide: particle physics on the GPU and the CPU.", "springtide");
    app.set_version_flag("--version", "springtide " SPRINGTIDE_VERSION);
    app.require_subcommand(0, 1);
    Command command = nullptr;
    define_commands(app, options, command);
    try {
        app.parse(count, words);
        if (command == nullptr) return failure(app.help(), 2);
        return command(options);
    } catch (const CLI::Success& request) {
        options.json = false;
        return {.text = "", .exit_status = app.exit(request)};
    } catch (const CLI::ParseError& error) {
        return failure(fmt::format("{}\nRun with --help for the options.", error.what()), 2);
    } catch (const InputError& error) {
        return failure(error.what(), 2);
    } catch (const std::bad_alloc&) {
        return failure("Out of memory. For a scene, use a larger spacing or a smaller domain.", 1);
    } catch (const std::exception& error) {
        return failure(error.what(), 1);
    }
}

}  // namespace
}  // namespace springtide::cli

// NOLINTNEXTLINE(bugprone-exception-escape): nothing is left to report to if printing fails.
int main(int count, char** words) {
    namespace cli = springtide::cli;
    cli::Options options;
    options.command_line = "springtide";
    for (int k = 1; k < count; ++k) {
        options.command_line.append(1, ' ').append(cli::quoted(words[k]));
        // Known before parsing, so that a usage error is reported in JSON too.
        options.json |= std::string_view(words[k]) == "--json";
    }
    const cli::Report report = cli::dispatch(count, words, options);
    fmt::print("{}",
               options.json
                   ? report.json.dump(2, ' ', false, cli::Json::error_handler_t::replace) + "\n"
                   : report.text);
    return report.exit_status;
}
