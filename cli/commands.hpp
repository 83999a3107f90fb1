// What the commands share. Each lives in a file of its own.
#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>

#include "solvers/simulation.hpp"

namespace springtide::cli {

using Json = nlohmann::ordered_json;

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

// 1234567 as "1,234,567", and as "1.23 MB".
std::string with_commas(std::uint64_t number);
std::string in_bytes(std::size_t bytes);

}  // namespace springtide::cli
