#include "studies/validate/cases.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "engine/step/probes/probes.hpp"
#include "studies/compare/traces.hpp"
#include "studies/validate/built_in.hpp"

namespace springtide {
namespace {

Particles final_state(const Model& model, Solver& solver) {
    run_or_throw(model, solver, model.scene.simulation.duration);
    Particles state = solver.capture()();
    if (state.size() < model.particles.size()) throw RunError("A built-in case lost particles.");
    return state;
}

}  // namespace

std::vector<Check> check_still_water(const Engine& engine, int dimensions, int layers) {
    constexpr double depth = 0.5;
    constexpr double gravity = 9.81;
    const Model model = built_in_model(fmt::format(R"(
        simulation = {{ dimensions = {}, spacing = {}, duration = 2 }}
        fluid = [{{ name = "water", box = {{ min = [0, 0, 0], max = [0.5, 0.25, {}] }} }}]
        probes.floor = {{ kind = "pressure", at = [0.25, 0.125, 0] }}
        [[wall]]
        name = "tank"
        box = {{ min = [0, 0, 0], max = [0.5, 0.25, 0.75] }}
        container = true
        open = ["+z"])",
                                                   dimensions, depth / layers, depth));
    const StartedSolver simulation = start_simulation(model, engine);
    Probes probes(model, *simulation.solver);
    double top_speed = 0;
    const Particles state = final_state(model, *simulation.solver);
    Trace pressures{"particles", {}, {}};
    Trace speeds = pressures;
    for (std::size_t i = 0; i < state.size(); ++i) {
        const double z = state.position[i].z();
        top_speed = std::max(top_speed, state.velocity[i].norm());
        add_point(pressures, z, model.pressure_of(state, i));
        add_point(speeds, z, state.velocity[i].norm() / std::sqrt(gravity * depth));
    }
    const Trace hydrostatic =
        exact_trace(0, depth, [](double z) { return 1000 * gravity * (depth - z); });
    const Trace still = exact_trace(0, depth, [](double) { return 0.0; });
    const std::string name = fmt::format("still water in {}-D: ", dimensions);
    return {
        {name + "floor pressure", std::abs(probes.read()[0] / (1000 * gravity * depth) - 1), 0.02,
         Figure{"height (m)", "pressure (Pa)", {pressures, hydrostatic}, resolution_of(model)}},
        {name + "top speed / sqrt(gH)", top_speed / std::sqrt(gravity * depth), 0.02,
         Figure{"height (m)", "speed / sqrt(gH)", {speeds, still}, resolution_of(model)}}};
}

Check check_poiseuille(const Engine& engine) {
    // The exact profile is 4 z (1 - z). The slowest transient decays as exp(-π² ν t).
    const Model model = built_in_model(R"(
        simulation = { dimensions = 2, spacing = 0.04, duration = 8, gravity = [0.8, 0, 0], periodic = ["x"] }
        fluid = [{ name = "oil", viscosity = 0.1, box = { min = [0, 0, 0], max = [0.4, 0, 1] } }]
        wall = [{ name = "plates", container = true, box = { min = [0, 0, 0], max = [0.4, 0, 1] } }])");
    const Particles state = final_state(model, *start_simulation(model, engine).solver);
    const auto exact = [](double z) { return 4 * z * (1 - z); };
    Trace profile{"particles", {}, {}};
    double error = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        const double z = state.position[i].z();
        error = std::max(error, (state.velocity[i] - Vector(exact(z), 0, 0)).norm());
        add_point(profile, z, state.velocity[i].x());
    }
    return {"Poiseuille flow: profile", error, 0.02,
            Figure{"z (m)",
                   "velocity along x (m/s)",
                   {profile, exact_trace(0, 1, exact)},
                   resolution_of(model)}};
}

namespace {

// The vortices lie `offset` spacings from the lattice.
double taylor_green_error(const Engine& engine, int across, const Vector& offset, Figure& figure) {
    constexpr double k = 2 * std::numbers::pi;
    constexpr double viscosity = 0.01;
    // The exact flow is incompressible, so the square of the Mach number falls with the spacing.
    const double sound_speed = 10 * std::sqrt(across / 20.0);
    Model model = built_in_model(fmt::format(R"(
        simulation = {{ dimensions = 2, spacing = {}, duration = 1, gravity = [0, 0, 0], periodic = ["x", "z"] }}
        sph = {{ sound_speed = {}, shifting = true }}
        fluid = [{{ name = "oil", viscosity = {}, box = {{ min = [0, 0, 0], max = [1, 0, 1] }} }}])",
                                             1.0 / across, sound_speed, viscosity));
    const auto vortices = [&](const Vector& place) {
        const Vector at = place + offset / across;
        return Vector(-std::cos(k * at.x()) * std::sin(k * at.z()), 0,
                      std::sin(k * at.x()) * std::cos(k * at.z()));
    };
    Particles& start = model.particles;
    for (std::size_t i = 0; i < start.size(); ++i) {
        const Vector at = start.position[i] + offset / across;
        const double pressure =
            -start.density[i] / 4 * (std::cos(2 * k * at.x()) + std::cos(2 * k * at.z()));
        start.velocity[i] = vortices(start.position[i]);
        start.compress(i, model.numerics.compression_at(pressure));
    }

    const Particles state = final_state(model, *start_simulation(model, engine).solver);
    const double decay = std::exp(-2 * k * k * viscosity * model.scene.simulation.duration);
    double error = 0;
    double size = 0;
    Trace profile{"particles", {}, {}};
    for (std::size_t i = 0; i < state.size(); ++i) {
        const Vector exact = decay * vortices(state.position[i]);
        error += (state.velocity[i] - exact).squaredNorm();
        size += exact.squaredNorm();
        if (std::abs(state.position[i].x() - 0.5) < 1.0 / across)
            add_point(profile, state.position[i].z(), state.velocity[i].x());
    }
    const auto exact = [&](double z) { return decay * vortices({0.5, 0, z}).x(); };
    figure = {"z (m), within a spacing of x = 0.5 m",
              "velocity along x (m/s)",
              {profile, exact_trace(0, 1, exact)},
              resolution_of(model)};
    return std::sqrt(error / size);
}

// How the lattice breaks up is chaotic, and one run's error scatters by a quarter.
double mean_taylor_green_error(const Engine& engine, int across, Figure& figure) {
    double sum = 0;
    for (const Vector& offset : {Vector(0, 0, 0), Vector(0.3, 0, 0.6), Vector(0.8, 0, 0.1)})
        sum += taylor_green_error(engine, across, offset, figure);
    return sum / 3;
}

}  // namespace

std::vector<Check> check_taylor_green(const Engine& engine) {
    std::vector<Check> checks;
    Figure figure;
    double coarser = mean_taylor_green_error(engine, 20, figure);
    for (const int across : {40, 80}) {
        const double error = mean_taylor_green_error(engine, across, figure);
        checks.push_back({fmt::format("Taylor-Green: velocity at {} across", across), error,
                          coarser / 2, figure});
        coarser = error;
    }
    return checks;
}

SceneDefinition every_term_scene(int dimensions) {
    return parse_scene(fmt::format(R"(
        simulation = {{ dimensions = {}, spacing = {}, duration = 1, gravity = [1, 0, -9.81], periodic = ["x"] }}
        sph.shifting = true
        [[fluid]]
        name = "water"
        box = {{ min = [0, 0, 0], max = [0.4, 0.21, 0.2] }}
        [[fluid]]
        name = "oil"
        box = {{ min = [0.1, 0, 0.2], max = [0.4, 0.21, 0.33] }}
        density = 800
        viscosity = 1e-3
        [[wall]]
        name = "belt"
        box = {{ min = [0, 0, 0], max = [0.4, 0.21, 0.4] }}
        container = true
        open = ["+z"]
        velocity = [0.5, 0, 0]
        [[wall]]
        name = "ball"
        sphere = {{ center = [0.12, 0.1, 0.05], radius = 0.08 }}
        slip = true
        [[wall]]
        name = "rod"
        cylinder = {{ from = [0.3, 0, 0.2], to = [0.3, 0.21, 0.2], radius = 0.06 }})",
                                   dimensions, dimensions == 2 ? 0.02 : 0.04),
                       "a built-in case");
}

}  // namespace springtide
