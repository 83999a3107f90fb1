// Weighted histograms, summed on a device with any strategy.
#pragma once

#include <span>

#include "solvers/simulation.hpp"

namespace springtide {

constexpr std::size_t most_bins = 65536;

struct Histogram {
    std::vector<std::uint64_t> counts;
    std::vector<double> sums;
    Accumulate accumulate = Accumulate::gather;  // the strategy that was used
};

// Equal bins, with the edges that NumPy gives them.
std::vector<double> even_edges(double least, double most, std::size_t bins);

// A bin holds its lower edge, and the last its upper edge too. Values outside are left out. There
// is one weight for each value, and all must be finite.
Histogram make_histogram(const Engine& engine, std::span<const double> values,
                         std::span<const double> weights, const std::vector<double>& edges);

}  // namespace springtide
