// Ordinary set-ups of solids, from scenes/cases/.
#include "engine/model/diagnostics/diagnostics.hpp"
#include "studies/validate/solid_cases.hpp"

namespace springtide {
namespace shipped {
extern const char* const ball_on_shelf;
extern const char* const ball_on_slope;
extern const char* const ball_through_sheet;
extern const char* const crossed_strips;
extern const char* const dropped_lattice;
extern const char* const steel_beam;
}  // namespace shipped

std::vector<RangeCase> solid_range_cases() {
    const auto height = [](const char* probe) { return Quantity{"height (m)", probe, 2}; };
    const auto energy_of_motion = [](const Model& model, const Particles& state) {
        const Diagnostics totals = diagnose(model, state);
        return totals.kinetic_energy + totals.elastic_energy;
    };
    return {
        {"rolling ball",
         shipped::ball_on_slope,
         {{"distance", {"distance (m)", "ball", 0}, final_value, 0.474, 0.504}}},
        {"ball on a shelf",
         shipped::ball_on_shelf,
         {{"lowest height", height("ball"), least_value, 0.045, 0.056}}},
        {"crossed strips",
         shipped::crossed_strips,
         {{"lowest height", height("high"), least_value, 0.028, 0.033}}},
        {"ball on a sheet",
         shipped::ball_through_sheet,
         {{"lowest height", height("ball"), least_value, -0.3, 0.05}}},
        {"dropped lattice",
         shipped::dropped_lattice,
         {{"top at rest", {"height (m)", "top"}, final_value, 0.095, 0.105}}},
        {"steel beam",
         shipped::steel_beam,
         {{"energy",
           {"kinetic and elastic energy (J/m)", {}, 0, {}, energy_of_motion},
           greatest_value,
           0.005,
           0.025}},
         {"simulation.duration=0.015"}},
    };
}

}  // namespace springtide
