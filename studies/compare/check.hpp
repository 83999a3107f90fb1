#pragma once

#include <optional>
#include <string>
#include <vector>

namespace springtide {

struct Trace {
    std::string name;
    std::vector<double> x;
    std::vector<double> y;
    bool expected = false;  // theory or measurement, and not the simulation
};

// What a check compared, for the report.
struct Figure {
    std::string x_label;  // with its unit, as in "time (s)"
    std::string y_label;
    std::vector<Trace> traces;
    std::string resolution;  // such as "spacing 0.01 m, 2,700 particles"
};

// A measured error beside the most that it may be.
struct Check {
    std::string name;
    double error;
    double limit;
    std::optional<Figure> figure = std::nullopt;

    [[nodiscard]] bool holds() const { return error <= limit; }  // A NaN does not.
};

}  // namespace springtide
