#include "studies/validate/solid_cases.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "studies/compare/traces.hpp"
#include "studies/validate/built_in.hpp"

namespace springtide {
namespace {

using std::numbers::pi;

// Of a block with a friction of 0.5, over gravity.
double exact_acceleration(double degrees) {
    return std::max(0.0, std::sin(degrees * pi / 180) - 0.5 * std::cos(degrees * pi / 180));
}

}  // namespace

double period_of(const std::vector<double>& samples, double interval) {
    const double mean =
        std::accumulate(samples.begin(), samples.end(), 0.0) / double(samples.size());
    std::vector<double> crossings;
    for (std::size_t k = 1; k < samples.size(); ++k) {
        if (samples[k - 1] < mean && samples[k] >= mean)
            crossings.push_back(double(k) - (samples[k] - mean) / (samples[k] - samples[k - 1]));
    }
    return crossings.size() < 2
               ? NAN
               : interval * (crossings.back() - crossings.front()) / double(crossings.size() - 1);
}

Check check_spring_period(const Engine& engine) {
    const Model model = built_in_model(R"(
        simulation = { duration = 3, gravity = [0, 0, 0] }
        network = [{ name = "pair", points = [[0, 0, 0], [0.6, 0.8, 0.5]], mass = [2, 5], springs = [[0, 1]], stiffness = 300, rest_length = 1 }])");
    const StartedSolver simulation = start_simulation(model, engine);
    Trace lengths{"simulated", {}, {}};
    for (int k = 0; k < 200; ++k) {
        run_or_throw(model, *simulation.solver, 0.015 * k);
        add_point(lengths, 0.015 * k,
                  (simulation.solver->position_of(1) - simulation.solver->position_of(0)).norm());
    }
    const double exact = 2 * pi * std::sqrt(2.0 * 5 / (300 * (2 + 5)));
    const Trace swing = exact_trace(0, 3, [&](double time) {
        return 1 + (lengths.y[0] - 1) * std::cos(2 * pi * time / exact);
    });
    return {"Two masses on a spring: period", std::abs(period_of(lengths.y, 0.015) / exact - 1),
            1e-3,
            Figure{"time (s)", "length (m)", {lengths, swing}, "2 points, automatic time step"}};
}

double bar_modulus_ratio(const Engine& engine, const std::string& model_name, int dimensions,
                         bool round, std::optional<double> poisson_ratio, Figure* figure) {
    constexpr double strain = 0.005;
    constexpr double length = 0.12;
    const double nu = poisson_ratio.value_or(0.25);
    const double thickness = model_name == "cloth" && dimensions == 3 ? 0.001 : 0.036;
    const std::string shape =
        round ? "cylinder = { from = [0, 0, 0], to = [0.12, 0, 0], radius = 0.03 }"
              : fmt::format("box = {{ min = [0, 0, 0], max = [0.12, 0.04, {}] }}", thickness);
    Model model = built_in_model(fmt::format(R"(
        simulation = {{ dimensions = {}, spacing = 0.01, duration = 1, gravity = [0, 0, 0] }}
        [[body]]
        name = "bar"
        model = "{}"
        {}
        youngs_modulus = 1e6
        poisson_ratio = {}
        damping = 60
        self_contact = false
        pin = [{{ box = {{ min = [0, -1, -1], max = [0, 1, 1] }} }}, {{ box = {{ min = [0.12, -1, -1], max = [0.12, 1, 1] }} }}])",
                                             dimensions, model_name, shape, nu));
    // It starts as theory says that it ends, so that the pins hold its ends at their narrowed size.
    // If its Poisson ratio were another, its middle would move away from that.
    const double narrowing = strain * (dimensions == 2 ? nu / (1 - nu) : nu);
    for (Vector& point : model.particles.position)
        point = point.cwiseProduct(Vector(1 + strain, 1 - narrowing, 1 - narrowing));
    const StartedSolver simulation = start_simulation(model, engine);
    run_or_throw(model, *simulation.solver, 0.01);

    double tension = 0;
    const std::vector<Rates> rates = simulation.solver->rates();
    for (std::size_t i = 0; i < rates.size(); ++i) {
        const double x = model.structure->rest[i].x();
        if (model.structure->pinned[i])
            tension += rates[i].force.x() * (x < length / 2 ? 0.5 : -0.5);
    }
    const double area = round ? pi * 0.03 * 0.03 : thickness * (dimensions == 2 ? 1 : 0.04);
    const double modulus = dimensions == 2 ? 1e6 / (1 - nu * nu) : 1e6;
    if (figure != nullptr) {
        const Trace hooke = exact_trace(0, 1.2 * strain, [&](double at) { return modulus * at; });
        *figure = {"strain",
                   "stress (Pa)",
                   {{"simulated", {strain}, {tension / area}}, hooke},
                   resolution_of(model)};
    }
    return tension / area / strain / modulus;
}

double block_acceleration(const Engine& engine, double degrees, int dimensions, bool on_body,
                          Figure* figure) {
    const double angle = degrees * pi / 180;
    const Model model = built_in_model(fmt::format(
        R"(
        simulation = {{ dimensions = {}, spacing = 0.05, duration = 0.4, gravity = [{}, 0, {}] }}
        [[body]]
        name = "block"
        model = "elastic"
        box = {{ min = [0.01, 0.01, 0], max = [0.21, 0.11, 0.05] }}
        youngs_modulus = 1e6
        damping = 600
        friction = 0.5
        [[{}]]
        name = "slope"
        box = {{ min = [-0.05, -0.05, -0.05], max = [0.6, 0.15, 0] }}
        {})",
        dimensions, 9.81 * std::sin(angle), -9.81 * std::cos(angle), on_body ? "body" : "wall",
        on_body ? "model = 'springs'\npin = { sphere = { center = [0, 0, 0], radius = 1 } }" : ""));
    const StartedSolver simulation = start_simulation(model, engine);
    std::array<double, 3> places{};
    for (int k = 0; k < 3; ++k) {
        run_or_throw(model, *simulation.solver, 0.1 * (k + 1));
        places[k] = simulation.solver->centre_of(0).x();
    }
    if (figure != nullptr) {
        const Trace slid{
            "simulated", {0.1, 0.2, 0.3}, {0, places[1] - places[0], places[2] - places[0]}};
        const Trace exact = exact_trace(0.1, 0.3, [&](double time) {
            return 9.81 * exact_acceleration(degrees) * (time * time - 0.01) / 2;
        });
        *figure = {"time (s)", "distance since 0.1 s (m)", {slid, exact}, resolution_of(model)};
    }
    // A block that creeps at a steady speed must not pass for one that sticks.
    const double speeding = (places[2] - 2 * places[1] + places[0]) / 0.01;
    const double creeping = (places[2] - places[0]) / 0.04;
    return (degrees < 26.5 ? creeping : speeding) / 9.81;
}

std::vector<Check> check_bars(const Engine& engine) {
    std::vector<Check> checks;
    for (const char* model : {"springs", "elastic", "cloth"}) {
        Figure figure;
        const double ratio = bar_modulus_ratio(engine, model, 3, false, {}, &figure);
        checks.push_back(
            {fmt::format("Stretched bar, {}: modulus", model), std::abs(ratio - 1), 0.03, figure});
    }
    return checks;
}

std::vector<Check> check_slopes(const Engine& engine) {
    Figure steep;
    Figure gentle;
    const double sliding = block_acceleration(engine, 35, 3, false, &steep);
    const double creeping = block_acceleration(engine, 24, 3, false, &gentle);
    return {{"Block on a 35 degree slope: acceleration",
             std::abs(sliding / exact_acceleration(35) - 1), 0.03, steep},
            {"Block on a 24 degree slope: creep, over gravity", std::abs(creeping), 1e-4, gentle}};
}

SceneDefinition every_solid_scene(int dimensions) {
    return parse_scene(fmt::format(R"(
        simulation = {{ dimensions = {}, spacing = 0.04, duration = 1, gravity = [1, 0, -9.81], periodic = ["x"] }}
        wall = [
          {{ name = "belt", box = {{ min = [0, 0, 0], max = [0.4, 0.2, 0.3] }}, container = true, open = ["+z"], velocity = [0.5, 0, 0], friction = 0.4 }},
          {{ name = "ball", sphere = {{ center = [0.2, 0.1, 0], radius = 0.05 }} }},
          {{ name = "rod", cylinder = {{ from = [0.3, 0, 0.1], to = [0.3, 0.2, 0.1], radius = 0.03 }}, friction = 0.9 }}]
        [[body]]
        name = "lattice"
        model = "springs"
        box = {{ min = [0, 0, 0], max = [0.2, 0.12, 0.085] }}
        damping = 5
        friction = 0.3
        [[body]]
        name = "rubber"
        model = "elastic"
        cylinder = {{ from = [0.335, 0, 0.065], to = [0.335, 0.11, 0.065], radius = 0.065 }}
        poisson_ratio = 0.45
        damping = 3
        density = 700
        velocity = [0.2, 0, 0]
        [[body]]
        name = "sheet"
        model = "cloth"
        box = {{ min = [0.01, 0.01, 0.085], max = [0.17, 0.14, 0.088] }}
        damping = 2
        pin = {{ box = {{ min = [0, -1, 0], max = [0.02, 1, 1] }} }}
        [[body]]
        name = "bag"
        model = "cloth"
        sphere = {{ center = [0.095, 0.07, 0.145], radius = 0.05 }}
        thickness = 0.004
        friction = 0.6
        [[network]]
        name = "chain"
        points = [[0.3, 0.15, 0.131], [0.35, 0.15, 0.2], [0.25, 0.19, 0.2], [0.3, 0.15, 0.28], [0.25, 0.19, 0]]
        springs = [[0, 1], [1, 2], [2, 0], [3, 1], [3, 2]]
        mass = [0.1, 0.2, 0.3, 0.1, 0.1]
        stiffness = [100, 200, 300, 400, 500]
        rest_length = [0.08, 0.1, 0.1, 0.1, 0.05]
        breaking_strain = 0.5
        damping = 0.2
        pinned = [3])",
                                   dimensions),
                       "a built-in case");
}

}  // namespace springtide
