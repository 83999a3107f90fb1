// What a run file gains besides its particles: probes, diagnostics, poses of walls and broken
// springs.
#pragma once

#include "engine/io/growing_file.hpp"
#include "engine/model/model.hpp"

namespace springtide {

// A row of probe values for each time, as Probes::read gives them.
struct ProbeSamples {
    std::vector<double> times;
    std::vector<std::vector<double>> rows;
};

class RunSeries {
  public:
    RunSeries(hdf5::GrowingFile& file, const Model& model);

    // What goes with a frame.
    void append(double time, const Particles& state);
    void append(const ProbeSamples& samples);

    void save(SavedState& state) const { state.put("file/broken_springs", broken_); }
    void restore(const SavedState& state) {
        broken_ = state.get<std::uint32_t>("file/broken_springs");
    }

  private:
    void append_wall_poses(double time);
    void append_broken(const std::vector<std::uint32_t>& springs);

    const Model& model_;
    std::vector<hdf5::GrowingSeries*> probes_;  // The times, then each probe.
    std::map<std::string, hdf5::GrowingSeries&> diagnostics_;
    std::vector<hdf5::GrowingSeries*> wall_poses_;
    hdf5::GrowingSeries* breaks_ = nullptr;
    std::vector<std::uint32_t> broken_;  // in order
};

}  // namespace springtide
