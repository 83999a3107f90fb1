// What the commands share. Each lives in a file of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

#include "api/commands/common/console.hpp"
#include "engine/io/text/readable.hpp"
#include "solvers/simulation.hpp"
#include "studies/ab/axis.hpp"

namespace springtide {
struct Comparison;
}

namespace springtide::commands {

using Json = nlohmann::ordered_json;

struct HistogramOptions {
    std::string by;
    std::optional<std::string> weight;
    std::size_t bins = 10;
    std::vector<double> range;  // of the values, if empty
    std::optional<std::string> frame;
    std::optional<std::string> object;
};

struct CompareOptions {
    std::string data;                  // the table of measurements
    std::optional<std::string> by;     // its column of times or coordinates
    std::vector<std::string> columns;  // each is COLUMN=PROBE
    std::vector<std::string> scales;   // each is COLUMN=FACTOR
    std::vector<double> range;         // all of the overlap, if empty
    double window = 0;                 // of the moving average
    bool displacement = false;
    std::optional<double> limit;  // of the relative L2 error
    std::optional<double> rms_limit;
    std::optional<int> along;  // the axis of a profile
    std::vector<double> at;    // a point on its line
    long frame = -1;
    long average = 1;  // frames
    std::optional<std::string> object;
};

struct ValidateOptions {
    std::vector<std::string> only;  // parts of the names of cases
    std::string plots;              // a folder
    bool fine = false;
};

// Everything that the command line can say. Each command reads its part.
struct Options {
    explicit Options(const Console& to) : console(to) {}

    const Console& console;
    const Ranks* ranks = &Ranks::alone();  // that share `run` or `fit`
    std::string program;                   // Its path, which a caller of the library does not have.
    std::string command_line;
    std::string input;                      // a scene, or a run file
    std::optional<std::string> scene_text;  // It stands for the contents of `input`.
    std::string output;
    std::vector<std::string> overrides;
    SolverOptions solver;
    std::optional<double> until;
    std::uint64_t steps = Solver::any_number;
    std::vector<StudyAxis> axes;
    std::vector<std::string> probes;  // all, if empty
    HistogramOptions histogram;
    CompareOptions compare;
    ValidateOptions validate;
    int dimensions = 2;      // of a drawing
    std::uint32_t seed = 1;  // of a drawing
    bool overwrite = false;
    bool json = false;
};

// Standard output gets the text, or with --json the object.
struct Report {
    std::string text;
    Json json = Json::object();
    int exit_status = 0;
    bool cut_short = false;  // Other ranks may still be waiting for this one.
};

Report check(const Options& options);
Report info(const Options& options);
Report repair(const Options& options);
Report devices(const Options& options);
Report validate(const Options& options);
Report ab(const Options& options);
Report histogram(const Options& options);
Report layout(const Options& options);
Report compare(const Options& options);
Report export_probes(const Options& options);

using Command = std::function<Report(const Options&)>;

// Reads the scene, with its overrides.
SceneDefinition load_scene(const Options& options);

// Reads the scene, builds it, and prints its warnings.
Model load_model(const Options& options);

// Refuses an output that is a folder, is an input, has no folder to go in, or exists and may not
// be replaced.
void check_output(const std::filesystem::path& path, const Options& options);
// The same for one that --resume may continue.
void check_resumable_output(const std::filesystem::path& path, Options options, bool resume);

// Refuses an output whose extension promises another format than this one, such as ".svg".
void check_extension(const std::filesystem::path& path, std::string_view extension);

// Says which back end and device were chosen, and puts them in the report.
void announce(const Console& console, const Engine& engine, Report& report,
              const char* reference_method = "all pairs");

Json json_of(const Comparison& comparison);

}  // namespace springtide::commands
