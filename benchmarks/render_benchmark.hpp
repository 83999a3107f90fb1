// The time of a 1920×1080 picture of the Kleefsman dam break. docs/rendering.md gives the method.
#pragma once

#include "solvers/simulation.hpp"

namespace springtide {

struct PictureTime {
    std::string fluid;
    std::string quality;
    Timing timing;
    std::map<std::string, double> kernel_ms;
};

struct RenderBenchmark {
    std::size_t particles = 0;
    double time = 0;               // s of the state that is drawn
    std::size_t device_bytes = 0;  // of the renderer
    std::vector<PictureTime> pictures;
};

// A GPU draws the splash, and any other device the start, with fewer particles. The engine must
// have a device.
RenderBenchmark benchmark_render(const Engine& engine);

}  // namespace springtide
