#pragma once

#include <string>

namespace springtide {

// A measured error beside the most that it may be.
struct Check {
    std::string name;
    double error;
    double limit;

    [[nodiscard]] bool holds() const { return error <= limit; }  // A NaN does not.
};

}  // namespace springtide
