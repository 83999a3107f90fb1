// The pictures that a scene's [render] table asks of a run.
#pragma once

#include "api/commands/common/command.hpp"
#include "engine/io/run/recorder.hpp"
#include "studies/pictures/filming.hpp"

namespace springtide::commands {

// Nothing if the scene has no such table. Throws InputError if its output is taken, unless that may
// be replaced.
std::optional<Script> script_of(const Model& model, const Options& options,
                                const std::filesystem::path& run, bool overwrite);

// Rank 0 draws them. This is what the other ranks do meanwhile.
PeriodicCallback lend_particles(const Script& script, const Model& model, Solver& solver);

class RunPictures {
  public:
    RunPictures(Script script, const Model& model, const Engine& engine, const Scenery& scenery,
                const std::optional<SavedState>& checkpoint);

    PeriodicCallback callback(Solver& solver);
    // Waits until the pictures so far are in their folder or film, and notes how they were framed.
    void save(SavedState& state);
    // A failure to write the last of them goes into the result.
    void finish(RunResult& result);
    void report(Report& report, const Console& console) const;

  private:
    const Model& model_;
    std::uint64_t film_start_;
    Script script_;
    std::unique_ptr<ComputeDevice> spare_;  // The reference solver has no device to draw with.
    Filming filming_;
    bool lost_ = false;  // Some of the pictures were not written.
};

}  // namespace springtide::commands
