// Writes a run file. docs/output.md gives its layout.
#pragma once

#include <filesystem>

#include "engine/io/vtk_frames.hpp"
#include "engine/model/solver.hpp"

namespace springtide {

constexpr std::int64_t run_format_version = 1;

// How a run was made.
struct Provenance {
    std::string command;
    std::string backend;
    std::string device;
    std::string accumulate;
    bool double_precision = false;
};

// A row of probe values for each time, as Probes::read gives them.
struct ProbeSamples {
    std::vector<double> times;
    std::vector<std::vector<double>> rows;
};

// One thread may use it at a time. A failed write throws RunError.
class RunFile {
  public:
    // Throws InputError if the file cannot be made, or exists and is not to be overwritten.
    RunFile(const std::filesystem::path& path, bool overwrite, const Model& model,
            const Provenance& provenance);

    // Everything given is flushed before these return.
    void add(const std::function<void(hid_t file)>& write);
    void append(const Status& status, const Particles& state, const ProbeSamples& samples);
    void close(std::string_view outcome, const Status& status, const ProbeSamples& samples);

  private:
    void describe(const Provenance& provenance);
    void write_objects(bool double_precision);
    void prepare_series();
    [[nodiscard]] bool has_moving_walls() const;
    void append_wall_poses(double time);
    void append_broken(const std::vector<std::uint32_t>& springs);
    void save_progress(const Status& status, const ProbeSamples& samples);
    template <class Write>
    void writing(Write write);

    std::string path_;
    const Model& model_;
    hdf5::Handle file_;
    std::vector<hdf5::Series> wall_poses_;
    std::optional<VtkFrames> frames_;
    std::optional<hdf5::Series> breaks_;
    std::vector<std::uint32_t> broken_;  // in order
    std::vector<hdf5::Series> probes_;   // The times, then each probe.
    std::map<std::string, hdf5::Series> diagnostics_;
};

}  // namespace springtide
