// The sole right to write a run, and the files that go with it.
#pragma once

#include <optional>

#include "engine/base/ranks.hpp"
#include "engine/io/file/plain_file.hpp"

namespace springtide {

class RunClaim {
  public:
    // Throws InputError if the path cannot be written, or another run is writing it. Nor may it
    // take the name of a file that is not its own: with `overwrite` that of the checkpoint may be
    // any, unless it is an input. Rank 0 holds the claim for all ranks, and the others just know
    // its names.
    RunClaim(const std::filesystem::path& path, bool overwrite,
             const Ranks& ranks = Ranks::alone());
    RunClaim(const RunClaim&) = delete;
    RunClaim& operator=(const RunClaim&) = delete;
    // Removes the lock, and any draft that is left.
    ~RunClaim();

    // As the user gave it, for messages.
    [[nodiscard]] const std::string& name() const { return name_; }
    // Links are followed, so that all names for a run share its lock and its checkpoint.
    [[nodiscard]] const std::filesystem::path& run() const { return run_; }
    [[nodiscard]] std::filesystem::path checkpoint() const { return beside(".checkpoint"); }
    // Where a new run or checkpoint is written, until it is whole and takes its name.
    [[nodiscard]] std::filesystem::path draft() const { return beside(".part"); }
    // For another rank than rank 0. Throws InputError if it cannot write to the file.
    [[nodiscard]] PlainFile open_too(const std::filesystem::path& file, const Ranks& ranks) const;

  private:
    [[nodiscard]] std::filesystem::path beside(const char* suffix) const {
        return std::filesystem::path(run_).concat(suffix);
    }
    void refuse_strangers(bool overwrite) const;
    void take_lock();

    std::string name_;
    std::filesystem::path run_;
    // HDF5's readers lock the run itself, so writers lock another file.
    std::optional<PlainFile> lock_;
};

}  // namespace springtide
