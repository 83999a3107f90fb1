#include "cli/bench/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace springtide::cli {
namespace {

enum class Bound { at_most, at_least };

struct Target {
    std::string_view part;
    std::string_view name;
    std::string_view what;
    std::string_view unit;
    Bound bound;
    double limit;
    std::optional<double> peer = std::nullopt;

    [[nodiscard]] bool met_by(double value) const {
        return bound == Bound::at_most ? value <= limit : value >= limit;
    }
};

constexpr Bound at_most = Bound::at_most;
constexpr Bound at_least = Bound::at_least;

// clang-format off
constexpr std::array every_target{
    Target{"sph", "step_4m", "Step, 4 million", "ms", at_most, 4.0, 10.18},
    Target{"sph", "step_1m", "Step, 1 million", "ms", at_most, 1.15, 2.96},
    Target{"sph", "step_82k", "Step, 82,000", "ms", at_most, 0.17, 0.70},
    Target{"sph", "bytes_4m", "Memory a fluid particle, 4 million", "bytes", at_most, 200, 233},
    Target{"kleefsman", "whole_run", "The whole dam break", "s", at_most, 20, 231},
    Target{"kleefsman", "error_H1", "RMS error of H1", "mm", at_most, 45.6, 45.6},
    Target{"kleefsman", "error_H2", "RMS error of H2", "mm", at_most, 29.2, 29.2},
    Target{"kleefsman", "error_H3", "RMS error of H3", "mm", at_most, 37.4, 37.4},
    Target{"kleefsman", "error_H4", "RMS error of H4", "mm", at_most, 31.0, 31.0},
    Target{"kleefsman", "near_rest_density", "Within 1% of rest density", "%", at_least, 99},
    Target{"cpu", "cpu_step", "Step on the CPU, 82,000", "ms", at_most, 7, 56},
    Target{"cpu", "two_threads", "Speed of two threads over one", "times", at_least, 1.7},
    Target{"cpu", "cpu_tenfold", "Cost a particle at 10 times the size", "times", at_most, 1.1},
    Target{"opencl", "opencl", "OpenCL's step over CUDA's", "times", at_most, 1.3},
    Target{"soft", "soft_springs", "Step of a soft body: springs", "ms", at_most, 0.836},
    Target{"soft", "soft_elastic", "Step of a soft body: elastic", "ms", at_most, 1},
    Target{"stiff", "stiff_beam", "A second of a stiff beam", "s", at_most, 4},
    Target{"stiff", "stiff_cloth", "A second of stiff cloth", "s", at_most, 3},
    Target{"stiff", "stiff_plate", "0.2 s of a metal plate in water", "s", at_most, 4},
    Target{"coupled", "coupled_elastic", "Coupled over apart: elastic", "times", at_most, 1.2},
    Target{"coupled", "coupled_rigid", "Coupled over apart: rigid", "times", at_most, 1.2},
    Target{"frames", "frames", "Time that frames and checkpoints add", "%", at_most, 5},
    Target{"setup", "setup", "Set-up", "s", at_most, 5},
    Target{"capacity", "capacity", "Particles run on one device", "million", at_least, 200}};
// clang-format on

}  // namespace

void Targets::set(std::string_view name, double value, const std::string& size, bool judged) {
    const auto* const found = std::ranges::find(every_target, name, &Target::name);
    if (found != every_target.end())
        figures_[std::size_t(found - every_target.begin())] = {value, size, judged};
}

void Targets::skip(std::string_view part, const std::string& reason) {
    for (std::size_t k = 0; k < every_target.size(); ++k) {
        if (every_target[k].part == part) figures_.try_emplace(k, Figure{std::nullopt, reason});
    }
}

Json Targets::json() const {
    Json rows = Json::array();
    for (const auto& [index, figure] : figures_) {
        const Target& target = every_target[index];
        rows.push_back({{"name", target.name},
                        {"part", target.part},
                        {"what", target.what},
                        {"value", figure.value ? Json(*figure.value) : Json()},
                        {"unit", target.unit},
                        {"bound", target.bound == at_most ? "at most" : "at least"},
                        {"target", target.limit},
                        {"peer", target.peer ? Json(*target.peer) : Json()},
                        {"met", figure.judged ? Json(target.met_by(*figure.value)) : Json()},
                        {"size", figure.value ? Json(figure.note) : Json()},
                        {"skipped", figure.value ? Json() : Json(figure.note)}});
    }
    return rows;
}

std::string Targets::text() const {
    if (figures_.empty()) return "";
    const auto line = [](const auto&... cells) {
        return fmt::format("{:<38}{:>15}{:>14}{:>14}{:>5}  {}\n", cells...);
    };
    std::string table = line("figure", "measured", "target", "DualSPHysics", "met", "with");
    for (const auto& [index, figure] : figures_) {
        const Target& target = every_target[index];
        const char* verdict = "-";
        if (figure.judged) verdict = target.met_by(*figure.value) ? "yes" : "NO";
        table += line(
            target.what,
            figure.value ? fmt::format("{} {}", four_digits(*figure.value), target.unit)
                         : "skipped",
            fmt::format("{} {:g}", target.bound == at_most ? "at most" : "at least", target.limit),
            target.peer ? fmt::format("{:g}", *target.peer) : "", verdict, figure.note);
    }
    return table +
           "The targets, and DualSPHysics' figures from a separate run, are for an H100 with 16 "
           "Xeon "
           "cores.\nA figure is judged only at its target's own size and settings.\n";
}

}  // namespace springtide::cli
