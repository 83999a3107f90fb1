// The scenery and the moments of a run file. docs/output.md gives the layout.
#pragma once

#include <filesystem>

#include "engine/base/ranks.hpp"
#include "engine/image/scenery/scenery.hpp"
#include "engine/io/hdf5/hdf5.hpp"

namespace springtide {

// Reads frames on demand. Everything throws InputError for a file that is not a sound run.
class Replay {
  public:
    explicit Replay(const std::filesystem::path& path);

    // A run that has none gets its walls from their stored points, and its solids as points alone.
    [[nodiscard]] const Scenery& scenery() const { return scenery_; }
    [[nodiscard]] const std::vector<double>& times() const { return times_; }  // of frames, s
    // Each rank gets a share of the fluid, and all of the solids.
    [[nodiscard]] Moment frame(std::size_t index, const Ranks& ranks = Ranks::alone()) const;

    // The scene as it was written, and each --set that was applied to it.
    [[nodiscard]] const std::string& scene_text() const { return scene_text_; }
    [[nodiscard]] const std::vector<std::string>& overrides() const { return overrides_; }

  private:
    [[nodiscard]] Moment read_frame(std::size_t index, const Ranks& ranks) const;

    std::string path_;
    std::optional<hdf5::Handle> file_;
    std::vector<double> times_;
    std::string scene_text_;
    std::vector<std::string> overrides_;
    Scenery scenery_;
};

}  // namespace springtide
