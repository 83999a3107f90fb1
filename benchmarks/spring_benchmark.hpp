// The time for the forces of springs, with each strategy. docs/accumulation.md gives the method.
#pragma once

#include "studies/ab/comparison.hpp"

namespace springtide {

struct SpringBenchmark {
    std::string name;
    std::size_t points = 0;
    std::size_t springs = 0;
    std::uint32_t largest_degree = 0;
    // What a gather must move: each link, and each point's position, velocity and force once.
    std::size_t least_bytes = 0;
    Accumulate chosen = Accumulate::gather;  // by `auto`, unless the engine names one
    Comparison comparison;
};

// A damped cube of `side`³ points with 26 neighbours each, and a damped network with hubs that has
// half as many points, with 16 springs for each. Then a network like the cube, with a quarter of
// its points, which are listed in random order.
std::vector<SceneDefinition> spring_benchmark_scenes(int side);

// The engine must have a device.
SpringBenchmark benchmark_springs(SceneDefinition scene, const Engine& engine);

}  // namespace springtide
