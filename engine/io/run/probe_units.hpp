#pragma once

#include "engine/io/run/vtk_frames.hpp"

namespace springtide {

inline std::string units_of(ProbeKind kind, const Model& model) {
    if (kind == ProbeKind::force) return total_units(model, "N");
    if (kind == ProbeKind::pressure) return "Pa";
    return kind == ProbeKind::velocity ? "m/s" : "m";
}

}  // namespace springtide
