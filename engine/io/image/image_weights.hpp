// The weights of a convolution, from a text file.
#pragma once

#include <string>
#include <vector>

namespace springtide {

struct FilterWeights {
    int width = 0;  // Both are odd.
    int height = 0;
    std::vector<double> values;  // row by row, from the top
};

constexpr int longest_filter_side = 255;

// One row to a line. Throws InputError with the place and the cause.
FilterWeights read_filter_weights(const std::string& path);

}  // namespace springtide
