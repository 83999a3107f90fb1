// A scene's own forces, on every back end, against exact solutions and the reference.
#include <fmt/format.h>

#include <complex>
#include <numbers>

#include "engine/base/errors.hpp"
#include "engine/compute/run_time/nvrtc.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "engine/model/diagnostics/fault.hpp"
#include "engine/model/setup/build_model.hpp"
#include "solvers/formulas/force_term.hpp"
#include "solvers/formulas/law_term.hpp"
#include "studies/validate/agreement.hpp"
#include "tests/solvers/formulas/support.hpp"

namespace springtide {
namespace {

constexpr const char* every_operation = R"(
acceleration = """
a = -x + abs(y - 0.5) + floor(3 * z) + sqrt(x) + exp(y) + log(z + 1) + x^y + min(x, y) - max(y, z);
b = sin(9 * x) + cos(9 * y) + tan(z) + asin(x) + acos(y) + atan(z) + sinh(x) + cosh(y) + tanh(z);
c = atan2(x - 0.5, y) + (x < y) + 2 * (y <= z and x < 0.5) + 4 * (z < 0.2 or floor(2 * y) == 1);
[a, b, c + if(x > z, y, -secret_name) / mass]"""
)";

Vector every_operation_at(const Vector& point) {
    const double x = point.x(), y = point.y(), z = point.z();
    using namespace std;
    return {-x + abs(y - 0.5) + floor(3 * z) + sqrt(x) + exp(y) + log(z + 1) + pow(x, y) +
                min(x, y) - max(y, z),
            sin(9 * x) + cos(9 * y) + tan(z) + asin(x) + acos(y) + atan(z) + sinh(x) + cosh(y) +
                tanh(z),
            atan2(x - 0.5, y) + int(x < y) + 2 * int(y <= z && x < 0.5) +
                4 * int(z < 0.2 || y >= 0.5) + (x > z ? y : -0.371) / 2};
}

Model cloud(const std::vector<std::string>& overrides = {}) {
    return model_of(std::string(R"(
[simulation]
duration = 1
time_step = 1e-3
[parameters]
secret_name = 0.371
[[network]]
name = "cloud"
hubs = { points = 77, links = 1, box = { min = [0.05, 0.05, 0.05], max = [0.95, 0.95, 0.95] } }
mass = 2
stiffness = 0
[[force]]
name = "secret_force")") +
                        every_operation,
                    overrides);
}

class Operations : public OnTarget {};
RUN_ON(Operations, without_portable_forms());

TEST_P(Operations, EachGivesWhatTheStandardLibraryGives) {
    const Model model = cloud();
    for (const Precision precision : {Precision::single, Precision::double_}) {
        const std::vector<Rates> rates = start_simulation(model, engine(precision)).solver->rates();
        for (std::size_t i = 0; i < rates.size(); ++i) {
            const Vector exact = 2 * every_operation_at(model.particles.position[i]);
            ASSERT_LT((rates[i].force - exact).norm(),
                      precision == Precision::single ? 1e-4 : 1e-12)
                << i << ", " << name_of(precision);
        }
    }
}

std::string text_for(const Model& model, Backend backend, Precision precision) {
    return kernel_text(lowered_force(model, total_acceleration(model.scene, false), false),
                       FormulaKernel::push_points, backend, precision);
}

TEST(GeneratedCode, HasNothingOfTheSceneAndServesEveryValue) {
    for (const Backend backend : {Backend::cuda, Backend::opencl}) {
        const std::string text = text_for(cloud(), backend, Precision::single);
        EXPECT_THAT(text, testing::Not(testing::HasSubstr("secret")));
        EXPECT_THAT(text, testing::Not(testing::HasSubstr("371")));
        for (const char* other : {"parameters.secret_name=0", "parameters.secret_name=1"})
            EXPECT_TRUE(text == text_for(cloud({other}), backend, Precision::single));
    }
    const DeviceInfo device{.backend = Backend::opencl, .name = "", .detail = ""};
    EXPECT_EQ(&run_time_kernel(device, "a", "").program, &run_time_kernel(device, "a", "").program);
    EXPECT_NE(&run_time_kernel(device, "a", "").program, &run_time_kernel(device, "b", "").program);
}

TEST(GeneratedCode, CompilesForCudaWithNoGpu) {
    try {
        compile_with_nvrtc("", 80);
    } catch (const RunError& error) {
        GTEST_SKIP() << error.what();
    }
    const Lowered law = lowered_law(shipped_model("bungee.toml"), 0);
    const auto holds = [](const std::string& text, int capability, const char* part) {
        return compile_with_nvrtc(text, capability).find(part) != std::string::npos;
    };
    for (const Precision precision : {Precision::single, Precision::double_}) {
        const std::string links =
            kernel_text(law, FormulaKernel::pull_links, Backend::cuda, precision);
        EXPECT_TRUE(holds(links, 90, ".text.pull_links"));
        // A GPU that is newer than NVRTC gets PTX.
        const int capability = precision == Precision::single ? 75 : 990;
        EXPECT_TRUE(holds(text_for(cloud(), Backend::cuda, precision), capability,
                          capability == 75 ? ".text.push_points" : ".entry push_points"));
    }
}

// A point in a trap, with drag, a drive along x and a magnetic field along z. A pinned one lies
// where the last term is infinite.
Model trapped(const std::vector<std::string>& overrides) {
    return model_of(R"(
[simulation]
duration = 10
gravity = [0, 0, 0]
[parameters]
square = 0
drag = 0
drive = 0
omega = 7
field = [0, 0, 0]
floor_stiffness = 0
sun = 0
[[network]]
name = "bead"
points = [[1, 0, 0], [0, 0, 0]]
mass = 3
pinned = [1]
[[force]]
name = "all"
acceleration = """-square * position - drag * velocity + cross(velocity, field)
    + [drive * cos(omega * t), 0, floor_stiffness * max(0, -1 - z)] - sun * position / norm(position)^3"""
)",
                    overrides);
}

class Forces : public OnTarget {};
RUN_ON(Forces, backends());

// Verlet's error in frequency is (ω dt)² / 24, and the midpoint rule's (ω dt)² / 6, with ω dt =
// 0.05.
TEST_P(Forces, ADrivenOscillatorFollowsItsExactSolution) {
    const std::complex<double> swing = 30.0 / std::complex<double>(25 - 49, 2 * 7);
    const Model model =
        trapped({"parameters.square=25", "parameters.drag=2", "parameters.drive=30",
                 fmt::format("network.bead.points=[[{}, 0, 0], [0, 0, 0]]", swing.real()),
                 fmt::format("network.bead.velocity=[{}, 0, 0]", -7 * swing.imag())});
    with_reference(model, {engine(), engine(Precision::double_)}, [&](Solver& solver) {
        for (const double time : {0.5, 3.0}) {
            EXPECT_NEAR(state_at(solver, time).position[0].x(),
                        (swing * std::polar(1.0, 7 * time)).real(), 1e-3);
        }
    });
}

TEST_P(Forces, AChargeCirclesInAFieldAndGainsNoSpeed) {
    const Model model =
        trapped({"parameters.field=[0, 0, 10]", "network.bead.velocity=[0, -10, 0]"});
    with_reference(model, {engine()}, [](Solver& solver) {
        const Particles state = state_at(solver, 2);
        EXPECT_NEAR(state.velocity[0].norm(), 10, 1e-2);
        EXPECT_LT((state.position[0] - Vector(std::cos(20), -std::sin(20), 0)).norm(), 1e-2);
    });
}

// It falls to a nineteenth of its distance from the sun, where the force is 7000 times as stiff.
TEST_P(Forces, TheStepShortensThroughTheCloseEndOfAnOrbit) {
    const Model model = trapped(
        {"parameters.sun=1", fmt::format("network.bead.velocity=[0, {}, 0]", std::sqrt(0.1))});
    with_reference(model, {engine()}, [](Solver& solver) {
        const Particles state = state_at(solver, 2 * std::numbers::pi * std::pow(1 / 1.9, 1.5));
        EXPECT_LT((state.position[0] - Vector(1, 0, 0)).norm(), 1e-2);
        EXPECT_LT(solver.status().steps, 1000U);
    });
}

TEST_P(Forces, TheStepIsShortBeforeAStiffFloorIsMet) {
    const Model model =
        trapped({"parameters.floor_stiffness=1e6", "network.bead.velocity=[0, 0, -3]"});
    with_reference(model, {engine()}, [](Solver& solver) {
        EXPECT_NEAR(state_at(solver, 1).velocity[0].z(), 3, 3e-3);
    });
}

// Kolmogorov's flow. The limit is that of the solver's other viscous flows at this resolution.
TEST_P(Forces, AShearFlowGrowsAsViscositySays) {
    const Model model = model_of(R"(
[simulation]
dimensions = 2
spacing = 0.025
duration = 0.5
gravity = [0, 0, 0]
periodic = ["x", "z"]
[[fluid]]
name = "oil"
box = { min = [0, 0, 3], max = [0.25, 0, 4] }
viscosity = 0.05
[[force]]
name = "shear"
acceleration = ['0.4 * sin(2 * pi * z)', 1, 0]
)");
    const double decay = 0.05 * 4 * std::numbers::pi * std::numbers::pi;
    const double peak = 0.4 / decay * (1 - std::exp(-decay * 0.5));
    const Particles state = state_at(*start_simulation(model, engine()).solver, 0.5);
    ASSERT_EQ(state.size(), 400U);
    for (std::size_t i = 0; i < state.size(); ++i) {
        const Vector exact(peak * std::sin(2 * std::numbers::pi * state.position[i].z()), 0, 0);
        ASSERT_LT((state.velocity[i] - exact).norm(), 0.02 * peak);
    }
}

TEST_P(Forces, EveryKindOfMatterAgreesWithTheReference) {
    static const Model model = [] {
        Model made = build_model(read_scene("tests/solvers/formulas/everything.toml"));
        stir(made);
        return made;
    }();
    static const RateComparison rates(model);
    static const TrajectoryComparison trajectory(model);
    for (const Engine& one : every_engine()) {
        SCOPED_TRACE(describe(one));
        expect_all_hold(rates.check(one));
        expect_all_hold({trajectory.check(one)});
    }
}

TEST_P(Forces, AValueThatIsNotFiniteStopsTheRunAndIsNamed) {
    // The second hides its own NaN from a velocity that it has made NaN.
    const std::map<std::string, std::string> blames{
        {"[0, 0, 'max(0, sqrt(x))']", "has no finite value there"},
        {"['if(vx < 0, 1e-9 * sqrt(x), 0)', 0, 0]", "acts on it"}};
    for (const auto& one : blames) {
        SCOPED_TRACE(one.first);
        const Model model =
            trapped({"network.bead.velocity=[-1, 0, 0]", "force.all.acceleration=" + one.first});
        with_reference(model, {engine()}, [&](Solver& solver) {
            solver.run_to(2);
            ASSERT_TRUE(solver.status().fault);
            EXPECT_NEAR(solver.status().time, 1, 0.03);
            EXPECT_THAT(explain_fault(model, solver.status(), solver.capture()()),
                        testing::ContainsRegex(R"(\[\[force\]\] "all".*)" + one.second));
        });
    }
}

}  // namespace
}  // namespace springtide
