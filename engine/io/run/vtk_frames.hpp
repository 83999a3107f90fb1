// The /VTKHDF group of a run file: a temporal UnstructuredGrid with one poly-vertex cell a frame.
#pragma once

#include <map>

#include "engine/io/hdf5/growing_file.hpp"
#include "engine/model/model.hpp"

namespace springtide {

// Single precision, unless it is too coarse for points so far from the origin.
hdf5::Number point_type_for(const Model& model, bool double_precision);

// The unit of a total, such as "kg": per metre along y in 2-D.
std::string total_units(const Model& model, const std::string& units);

class VtkFrames {
  public:
    VtkFrames(hdf5::GrowingFile& file, const Model& model, bool double_precision);

    // The state must have the fields that the scene's [output] chooses. It is collective, and
    // the ranks must hold the particles as put_in_order_of_id() leaves them.
    void append(double time, const Particles& state);
    [[nodiscard]] std::size_t count() const {
        return std::size_t(series_.at("Steps/Values").rows());
    }
    // Says how many there are, for the next commit.
    void state_count() { steps_["NSteps"] = std::int64_t(count()); }

  private:
    void append_step(double time, std::int64_t points);

    const Model& model_;
    hdf5::Attributes& steps_;
    std::map<std::string, hdf5::GrowingSeries&> series_;  // by path under the root
    std::vector<std::string> fields_;                     // in PointData
};

}  // namespace springtide
