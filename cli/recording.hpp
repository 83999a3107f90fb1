// One scene on its way into one run file, from its beginning or from its checkpoint.
#pragma once

#include "cli/run.hpp"
#include "engine/image/render/scenery.hpp"
#include "engine/io/recorder.hpp"
#include "engine/io/scene_changes.hpp"

namespace springtide::cli {

// Its functions are called in the order given here.
class Recording {
  public:
    // Throws InputError if the run is to be resumed, and cannot be with this scene.
    Recording(std::unique_ptr<RunClaim> claim, const Scene& scene, const Options& options,
              const RunOptions& own);

    // Absent if the run starts from its beginning.
    [[nodiscard]] const std::optional<SavedState>& checkpoint() const { return checkpoint_; }

    [[nodiscard]] Model build(Scene scene) const;
    void restore(Solver& solver) const;
    std::unique_ptr<RunFile> open(const Model& model, const Status& status, const Engine& engine,
                                  const std::string& accumulate, const Scenery& scenery);
    // For record_run. `also` may add to each.
    Checkpoints checkpoints(const Model& model, const Engine& engine,
                            std::function<void(SavedState&)> also = {});

  private:
    const Options& options_;
    const RunOptions& own_;
    SceneSource source_;
    std::unique_ptr<RunClaim> claim_;
    std::optional<SavedState> checkpoint_;
    Provenance provenance_;
};

// A limit on the size of files is then an error like a full disk, and a log that nobody reads any
// more is none.
void ignore_signals_of_writes();

}  // namespace springtide::cli
