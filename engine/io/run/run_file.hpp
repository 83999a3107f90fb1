// Writes a run file. docs/output.md gives its layout, and docs/long-runs.md the order of writes.
#pragma once

#include <atomic>

#include "engine/io/hdf5/hdf5.hpp"
#include "engine/io/run/run_claim.hpp"
#include "engine/io/run/run_series.hpp"
#include "engine/io/run/vtk_frames.hpp"
#include "engine/model/solver.hpp"

namespace springtide {

// How a run was made.
struct Provenance {
    std::string command;
    std::string backend;
    std::string device;
    std::string accumulate;
    bool double_precision = false;
    std::string history{};           // a line for each earlier command, if it is resumed
    bool awaits_checkpoint = false;  // It is new, and is to have checkpoints.
};

// Each --set of a scene on a line of its own.
std::string lines_of_overrides(const SceneDefinition& scene);

// One thread may write at a time. A failed write throws RunError, marks the file as failed and
// leaves the rest as it was last committed; nothing more is written to it then.
//
// Each of a model's ranks has one. Making it, a frame and a checkpoint are collective. Everything
// else is written by rank 0, which alone knows what has been committed.
class RunFile {
  public:
    // A new run, which takes its name, and replaces any that had it, at its first commit.
    RunFile(std::unique_ptr<RunClaim> claim, const Model& model, const Provenance& provenance);
    // The same. Throws InputError if the file cannot be made, or exists and may not be overwritten.
    RunFile(const std::filesystem::path& path, bool overwrite, const Model& model,
            const Provenance& provenance);
    // Takes the run back to where it was at a checkpoint. Throws InputError, with nothing changed,
    // if the two do not belong together.
    RunFile(std::unique_ptr<RunClaim> claim, const Model& model, const Provenance& provenance,
            const SavedState& checkpoint, const SolverStatus& status);

    // Adds objects that never change. It must come before the rest.
    void add(const std::function<void(hid_t file)>& write);
    // These commit, unless there has been so little to write that catalogues would fill the file.
    void append(const SolverStatus& status, const Particles& state, const ProbeSamples& samples);
    void append(const SolverStatus& status, const ProbeSamples& samples);
    void commit();
    // Commits, and replaces the checkpoint with this state and the file's own.
    void checkpoint(SavedState state, bool durable);
    void close(std::string_view outcome, const SolverStatus& status, const ProbeSamples& samples);

    // Any thread may ask what has been committed, and whether anything has not.
    [[nodiscard]] std::size_t frames() const { return committed_frames_; }
    [[nodiscard]] double last_frame_time() const { return committed_time_; }
    [[nodiscard]] bool holds_back() const { return holds_back_; }

  private:
    void describe(const Provenance& provenance);
    void save_progress(const SolverStatus& status, const ProbeSamples& samples);
    template <class Write>
    void writing(Write write);

    std::unique_ptr<RunClaim> claim_;
    const Model& model_;
    const Ranks& ranks_ = *model_.ranks;
    hdf5::GrowingFile file_;
    VtkFrames frames_;
    RunSeries series_;
    std::optional<hdf5::Handle> fixed_;  // until the first rows
    double frame_time_ = 0;
    bool named_ = false;
    bool failed_ = false;
    std::atomic<std::size_t> committed_frames_ = 0;
    std::atomic<double> committed_time_ = 0;
    std::atomic<bool> holds_back_ = false;
};

}  // namespace springtide
