// The /VTKHDF group of a run file: a temporal UnstructuredGrid with one poly-vertex cell a frame.
#pragma once

#include <map>

#include "engine/io/hdf5.hpp"
#include "engine/model/model.hpp"

namespace springtide {

// Single precision, unless it is too coarse for points so far from the origin.
hid_t point_type_for(const Model& model, bool double_precision);

// The unit of a total, such as "kg": per metre along y in 2-D.
std::string total_units(const Model& model, const std::string& units);

class VtkFrames {
  public:
    VtkFrames(hid_t file, const Model& model, bool double_precision);

    void append(double time, const Particles& state);

  private:
    void append_step(double time, std::int64_t points);

    const Model& model_;
    hdf5::Handle root_;
    hdf5::Handle steps_;
    std::map<std::string, hdf5::Series> series_;  // by path under the root
};

}  // namespace springtide
