#include "api/commands/bench/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace springtide::commands {
namespace {

struct SummaryRow {
    std::string_view part;
    std::string_view name;
    std::string_view what;
    std::string_view unit;
};

constexpr std::array summary_rows{
    SummaryRow{"sph", "step_4m", "Step, 4 million", "ms"},
    SummaryRow{"sph", "step_1m", "Step, 1 million", "ms"},
    SummaryRow{"sph", "step_82k", "Step, 82,000", "ms"},
    SummaryRow{"sph", "bytes_4m", "Memory a fluid particle, 4 million", "bytes"},
    SummaryRow{"kleefsman", "whole_run", "The whole dam break", "s"},
    SummaryRow{"kleefsman", "error_H1", "RMS error of H1", "mm"},
    SummaryRow{"kleefsman", "error_H2", "RMS error of H2", "mm"},
    SummaryRow{"kleefsman", "error_H3", "RMS error of H3", "mm"},
    SummaryRow{"kleefsman", "error_H4", "RMS error of H4", "mm"},
    SummaryRow{"kleefsman", "near_rest_density", "Within 1% of rest density", "%"},
    SummaryRow{"cpu", "cpu_step", "Step on the CPU, 82,000", "ms"},
    SummaryRow{"cpu", "two_threads", "Speed of two threads over one", "times"},
    SummaryRow{"cpu", "cpu_tenfold", "Cost a particle at 10 times the size", "times"},
    SummaryRow{"opencl", "opencl", "OpenCL's step over CUDA's", "times"},
    SummaryRow{"features", "with_second_fluid", "Step with a second fluid, over plain", "times"},
    SummaryRow{"features", "with_periodic", "With a periodic axis", "times"},
    SummaryRow{"features", "with_shifting", "With shifting", "times"},
    SummaryRow{"features", "with_tension", "With surface tension", "times"},
    SummaryRow{"features", "with_non_newtonian", "With a non-Newtonian viscosity", "times"},
    SummaryRow{"features", "with_double", "In double precision", "times"},
    SummaryRow{"small", "dam_break_on_wall", "Step of the small dam break", "µs"},
    SummaryRow{"small", "rising_bubble", "Step of the rising bubble", "µs"},
    SummaryRow{"sort", "sort", "Radix sort", "ms"},
    SummaryRow{"sort", "sort_opencl", "OpenCL's sort over CUDA's", "times"},
    SummaryRow{"soft", "soft_springs", "Step of a soft body: springs", "ms"},
    SummaryRow{"soft", "soft_elastic", "Step of a soft body: elastic", "ms"},
    SummaryRow{"stiff", "stiff_beam", "A second of a stiff beam", "s"},
    SummaryRow{"stiff", "stiff_cloth", "A second of stiff cloth", "s"},
    SummaryRow{"stiff", "stiff_plate", "0.2 s of a metal plate in water", "s"},
    SummaryRow{"coupled", "coupled_elastic", "Coupled over apart: elastic", "times"},
    SummaryRow{"coupled", "coupled_rigid", "Coupled over apart: rigid", "times"},
    SummaryRow{"frames", "frames", "Time that frames and checkpoints add", "%"},
    SummaryRow{"setup", "setup", "Set-up", "s"},
    SummaryRow{"capacity", "capacity", "Particles run on one device", "million"},
    SummaryRow{"ranks", "weak_scaling", "Weak scaling on the CPU", "%"},
    SummaryRow{"ranks", "ranks_dam_break", "The dam break on ranks, over threads", "times"},
    SummaryRow{"ranks", "imbalance", "Its busiest rank's load over the mean", "times"},
    SummaryRow{"ranks", "ranks_one_gpu", "Step of two ranks on a GPU, over one", "times"}};

}  // namespace

void Summary::set(std::string_view name, double value, const std::string& size) {
    const auto* const found = std::ranges::find(summary_rows, name, &SummaryRow::name);
    if (found != summary_rows.end())
        results_[std::size_t(found - summary_rows.begin())] = {value, size};
}

void Summary::skip(std::string_view part, const std::string& reason) {
    for (std::size_t k = 0; k < summary_rows.size(); ++k) {
        if (summary_rows[k].part == part) results_.try_emplace(k, Result{std::nullopt, reason});
    }
}

Json Summary::json() const {
    Json rows = Json::array();
    for (const auto& [index, result] : results_) {
        const SummaryRow& row = summary_rows[index];
        rows.push_back({{"name", row.name},
                        {"part", row.part},
                        {"what", row.what},
                        {"value", result.value ? Json(*result.value) : Json()},
                        {"unit", row.unit},
                        {"size", result.value ? Json(result.note) : Json()},
                        {"skipped", result.value ? Json() : Json(result.note)}});
    }
    return rows;
}

std::string Summary::text() const {
    if (results_.empty()) return "";
    const auto line = [](const auto&... cells) {
        return fmt::format("{:<38}{:>15}  {}\n", cells...);
    };
    std::string table = line("figure", "measured", "with");
    for (const auto& [index, result] : results_) {
        const SummaryRow& row = summary_rows[index];
        table += line(
            row.what,
            result.value ? fmt::format("{} {}", four_digits(*result.value), row.unit) : "skipped",
            result.note);
    }
    return table;
}

}  // namespace springtide::commands
