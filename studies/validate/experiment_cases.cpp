// The cases that are judged against published measurements and benchmarks.
#include <fmt/format.h>

#include <cmath>

#include "studies/validate/fluid_cases.hpp"

namespace springtide {
namespace shipped {
extern const char* const dam_break_on_wall;
extern const char* const moving_square;
extern const char* const rising_bubble;
extern const char* const sloshing_impact;
extern const char* const sphere_decay;
}  // namespace shipped

namespace {

Measure within(std::string name, Quantity quantity, Reduction reduce, double value, double share) {
    const double margin = std::abs(value) * share;
    return {std::move(name), std::move(quantity), std::move(reduce), value - margin,
            value + margin};
}

// Applies a reduction to the samples between two times.
Reduction between(double begin, double end, Reduction reduce) {
    return [=, reduce = std::move(reduce)](const Trace& samples) {
        Trace part;
        for (std::size_t k = 0; k < samples.x.size(); ++k) {
            if (samples.x[k] < begin || samples.x[k] > end) continue;
            part.x.push_back(samples.x[k]);
            part.y.push_back(samples.y[k]);
        }
        return reduce(part);
    };
}

// The heights are MooNMD's, in Hysing et al., Int. J. Numer. Meth. Fluids 60 (2009).
RangeCase bubble_case(std::string name, double height, double share,
                      std::vector<std::string> overrides) {
    return {
        .name = std::move(name),
        .scene = shipped::rising_bubble,
        .measures = {within("height at 3 s", {"height (m)", "c", 2}, final_value, height, share)},
        .overrides = std::move(overrides)};
}

// The peak is from Lobovský et al., J. Fluids Struct. 48 (2014). The run ends before the water that
// has climbed the wall falls back.
RangeCase wall_case() {
    return {.name = "dam break on a wall",
            .scene = shipped::dam_break_on_wall,
            .measures = {within("first peak at P2", {"pressure (Pa)", "P2"}, greatest_value, 5500,
                                0.25)},
            .overrides = {"simulation.duration=0.6"},
            .may_lose_spray = true};
}

// The first two troughs and crests are from Kramer et al., Energies 14 (2021), in drop heights.
// Each must be right to a tenth of that height.
RangeCase sphere_case() {
    constexpr double rest = 0.9;
    constexpr double drop = 0.15;
    constexpr double half_period = 0.4;
    RangeCase known{"sphere's decay", shipped::sphere_decay, {}};
    for (const double heave : {-0.849, 0.663, -0.486, 0.369}) {
        const std::size_t turn = known.measures.size() + 1;
        const double time = half_period * double(turn);
        known.measures.push_back(
            {fmt::format("turning point {}", turn),
             {"height (m)", "ball", 2},
             between(time - 0.2, time + 0.2, heave < 0 ? least_value : greatest_value),
             rest + drop * (heave - 0.1),
             rest + drop * (heave + 0.1)});
    }
    return known;
}

// The impacts of SPHERIC test 10 (Botia-Vera et al. 2010). Sloshing is chaotic, so their peaks
// scatter from run to run, as they do in the experiment. The mean pressure around each is steadier.
// The sensor's zero drifts, so these impulses, in Pa s, count from its dry reading before an impact
// until the peak, and from the one after it from then on.
RangeCase sloshing_case() {
    constexpr double before = 0.15;
    constexpr double after = 0.45;
    RangeCase known{"sloshing impacts", shipped::sloshing_impact, {}};
    for (const auto& [time, impulse] :
         {std::pair{2.375, 348.0}, {4.067, 393.0}, {5.672, 401.0}, {7.303, 399.0}}) {
        known.measures.push_back(within(
            fmt::format("mean pressure around {} s", time), {"pressure (Pa)", "P1"},
            between(time - before, time + after, mean_since(0)), impulse / (before + after), 0.5));
    }
    return known;
}

// The benchmark's mean drag coefficient is 1.883 (SPHERIC test 6).
RangeCase square_case() {
    return {"moving square",
            shipped::moving_square,
            {within("mean force from 2 to 7 s", {"load along x (N/m)", "F", 0}, mean_since(2),
                    -1.883 / 2, 0.04)}};
}

}  // namespace

std::vector<RangeCase> experiment_cases() {
    return {bubble_case("rising bubble, case 1", 1.0817, 0.005, {}),
            bubble_case("rising bubble, case 2", 1.1377, 0.02,
                        {"fluid.bubble.density=1", "fluid.bubble.viscosity=0.1",
                         "fluid.liquid.surface_tension=1.96"}),
            wall_case(),
            sphere_case(),
            sloshing_case(),
            square_case()};
}

}  // namespace springtide
