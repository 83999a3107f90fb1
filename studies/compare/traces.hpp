// Helps a case to make its figure.
#pragma once

#include <fmt/format.h>

#include <cmath>

#include "engine/io/text/readable.hpp"
#include "engine/model/model.hpp"
#include "studies/compare/check.hpp"

namespace springtide {

inline void add_point(Trace& trace, double x, double y) {
    trace.x.push_back(x);
    trace.y.push_back(y);
}

template <class Function>
Trace exact_trace(double from, double to, Function function) {
    constexpr int intervals = 400;
    Trace trace{"exact", {}, {}, true};
    for (int k = 0; k <= intervals; ++k) {
        const double x = std::lerp(from, to, double(k) / intervals);
        add_point(trace, x, function(x));
    }
    return trace;
}

inline std::string resolution_of(const Model& model) {
    return fmt::format("spacing {:.4g} m, {} particles", model.scene.simulation.spacing,
                       with_commas(model.particles.size()));
}

}  // namespace springtide
