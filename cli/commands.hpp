// What the commands share. Each lives in a file of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

#include "engine/io/readable.hpp"
#include "solvers/ab/axis.hpp"
#include "solvers/simulation.hpp"

namespace springtide {
struct Comparison;
}

namespace springtide::cli {

using Json = nlohmann::ordered_json;

struct HistogramOptions {
    std::string by;
    std::optional<std::string> weight;
    std::size_t bins = 10;
    std::vector<double> range;  // of the values, if empty
    std::optional<std::string> frame;
    std::optional<std::string> object;
};

// Everything that the command line can say. Each command reads its part.
struct Options {
    std::string command_line;
    std::string input;  // a scene, or a run file
    std::string output;
    std::vector<std::string> overrides;
    SolverOptions solver;
    std::optional<double> until;
    std::uint64_t steps = Solver::any_number;
    std::vector<double> spacings;
    std::optional<std::string> suite;  // the one benchmark to run
    std::optional<int> lattice;
    std::vector<StudyAxis> axes;
    HistogramOptions histogram;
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
};

Report run(const Options& options);
Report check(const Options& options);
Report info(const Options& options);
Report devices(const Options& options);
Report validate(const Options& options);
Report bench(const Options& options);
Report ab(const Options& options);
Report histogram(const Options& options);
Report layout(const Options& options);

// Prints a line on standard error.
void say(std::string_view message);

// Reads the scene with its overrides, builds it, and prints its warnings.
Model load_model(const Options& options);

// Refuses an output that is a folder, is the input, has no folder to go in, or exists and may not
// be replaced.
void check_output(const std::filesystem::path& path, const Options& options);

// Says which back end and device were chosen, and puts them in the report.
void announce(const Engine& engine, Report& report);

Json json_of(const Comparison& comparison);

}  // namespace springtide::cli
