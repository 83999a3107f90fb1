// Runs a program to its end, under mpirun if it is to have several ranks.
#pragma once

#include <string>
#include <vector>

namespace springtide {

// Gives its standard output. Throws RunError, with its messages, if it fails.
std::string output_of(int ranks, std::vector<std::string> words);

}  // namespace springtide
