// Runs that write a file, as `run` does. The file goes in a temporary folder, and is removed.
#pragma once

#include "solvers/simulation.hpp"
#include "studies/compare/check.hpp"

namespace springtide {

struct RunBenchmark {
    std::size_t particles = 0;
    std::string accumulate;
    std::uint64_t steps = 0;
    double simulated = 0;  // s
    std::size_t lost = 0;
    std::size_t frames = 0;
    std::size_t file_bytes = 0;
    double setup_seconds = 0;
    double stepping_seconds = 0;  // to the last step, with the probes and frames before it
    double closing_seconds = 0;   // from there: the last frame, the checkpoint, and any backlog
    double output_seconds = 0;    // of those two, that stepping waited for frames and checkpoints

    [[nodiscard]] double seconds() const {
        return setup_seconds + stepping_seconds + closing_seconds;
    }
};

RunBenchmark benchmark_run(const SceneDefinition& scene, const Engine& engine);

struct WholeRunBenchmark {
    RunBenchmark run;
    // In the frame where it is least, the share of the particles within 1% of their rest density.
    double share_near_rest = 1;
    std::size_t worst_frame = 0;
    // The greatest share in any frame that is over 1% denser, and thinner.
    double share_compressed = 0;
    double share_expanded = 0;
    std::map<std::string, double> height_errors;  // RMS, m
};

// The columns of a table that are named as the scene's height probes. Throws InputError if there
// are none.
std::vector<Trace> measured_heights(const SceneDefinition& scene, const std::string& file);

// The scene must have one fluid and no solid.
WholeRunBenchmark benchmark_whole_run(const SceneDefinition& scene, const Engine& engine,
                                      const std::vector<Trace>& heights);

// The same steps with no file, and then with a frame every so many.
struct FrameBenchmark {
    RunBenchmark run;
    double bare_seconds = 0;
};

FrameBenchmark benchmark_frames(SceneDefinition scene, const Engine& engine,
                                std::uint64_t steps_a_frame, std::uint64_t frames);

}  // namespace springtide
