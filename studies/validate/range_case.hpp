// A case that runs one scene and asks that a few figures lie in their right ranges.
#pragma once

#include <functional>

#include "solvers/simulation.hpp"
#include "studies/compare/check.hpp"

namespace springtide {

// A quantity to follow through a run: one component of a probe, or else a function of the state.
struct Quantity {
    std::string label;  // with its unit
    std::string probe;
    int component = 0;
    std::string minus = {};  // a probe whose reading is subtracted
    std::function<double(const Model&, const Particles&)> of_state = {};
};

// Reduces a quantity's samples against time to the figure that is judged.
using Reduction = std::function<double(const Trace&)>;

double final_value(const Trace& samples);
double least_value(const Trace& samples);
double greatest_value(const Trace& samples);
Reduction mean_since(double time);

struct Measure {
    std::string name;
    Quantity quantity;
    Reduction reduce;
    double least;
    double greatest;
    // The cheaper version of the case has a range this many times as wide, about the same middle.
    double widening = 1;
    // If not, the figure is of another kind than the quantity, and the plot leaves the range out.
    bool plots_range = true;
};

struct RangeCase {
    std::string name;
    const char* scene;
    std::vector<Measure> measures;
    std::vector<std::string> cheaper = {};    // overrides, unless `fine`
    std::vector<std::string> overrides = {};  // in either version
    bool must_not_warn = false;
    bool may_lose_spray = false;

    [[nodiscard]] Model model(bool fine) const;
    // A check's error is the figure's distance from the middle of its range, in the figure's unit,
    // and its limit is half of the range.
    [[nodiscard]] std::vector<Check> operator()(const Engine& engine, bool fine) const;
};

}  // namespace springtide
