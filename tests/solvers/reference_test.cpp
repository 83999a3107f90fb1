// Every back end, precision and strategy against the reference solver. A tuned kernel and its
// portable form are both held to it, and so to each other.
#include "engine/base/errors.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "engine/model/setup/build_model.hpp"
#include "engine/step/probes/probes.hpp"
#include "solvers/reference/reference_solver.hpp"
#include "studies/validate/agreement.hpp"
#include "studies/validate/cases.hpp"
#include "studies/validate/coupled_cases.hpp"
#include "studies/validate/solid_cases.hpp"
#include "tests/support/point_clouds.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

Model disturbed(Model model) {
    stir(model);
    return model;
}

// A body in the bottom of a mesh, which rocks.
SceneDefinition rocking_bowl(int dimensions) {
    return parse_scene(R"(
        simulation = { spacing = 0.03, duration = 1, gravity = { amplitude = [4, 0, 0], period = 0.3 } }
        body = [{ name = "jelly", model = "elastic", friction = 0.4, box = { min = [0.06, -0.045, -0.16], max = [0.18, 0.045, -0.07] } }]
        [[wall]]
        name = "bowl"
        mesh = { file = "meshes/tank.obj", scale = 0.001 }
        container = true
        motion = { angle = [3, 10, 0], period = 1, ramp = 0 })",
                       "scenes/bowl.toml",
                       {dimensions == 2 ? "simulation.dimensions=2" : "simulation.dimensions=3"});
}

// Rigid bodies of each shape that are about to land on one another, on a rail and in a drum, and a
// lattice that is being crushed.
SceneDefinition rigid_jumble(int dimensions) {
    return parse_scene(R"(
        simulation = { spacing = 0.03, duration = 1 }
        wall = [
            { name = "drum", container = true, friction = 0.5, cylinder = { from = [0, -0.1, 0.3], to = [0, 0.1, 0.3], radius = 0.3 } },
            { name = "rail", cylinder = { from = [0.11, -0.1, 0.2], to = [0.11, 0.1, 0.2], radius = 0.002 } }]
        body = [
            { name = "ball", model = "rigid", sphere = { center = [0, 0.003, 0.04], radius = 0.04 }, velocity = [0.1, 0, -0.3], restitution = 0.8 },
            { name = "plank", model = "rigid", friction = 0.3, box = { min = [-0.035, -0.02, 0.08], max = [0.05, 0.031, 0.1] }, velocity = [0, 0, -0.5], angular_velocity = [1, 2, 0] },
            { name = "rod", model = "rigid", friction = 0.4, cylinder = { from = [0.06, -0.01, 0.217], to = [0.15, 0.02, 0.217], radius = 0.015 }, velocity = [0.1, 0, -0.4], angular_velocity = [0, 3, 0] },
            { name = "jelly", model = "springs", youngs_modulus = 300, box = { min = [-0.02, -0.01, 0.1], max = [0.01, 0.02, 0.13] }, velocity = [0, 0, -0.9] }])",
                       "jumble.toml", {"simulation.dimensions=" + std::to_string(dimensions)});
}

// Three sheets at right angles, whose borders lie against each other and against a face.
SceneDefinition crossed_sheets() {
    return parse_scene(R"(
        simulation = { spacing = 0.03, duration = 1 }
        body = [
            { name = "flat", model = "cloth", friction = 0.3, box = { min = [0, 0, 0], max = [0.09, 0.06, 0.001] } },
            { name = "upright", model = "cloth", box = { min = [0.04, 0.017, 0.009], max = [0.041, 0.107, 0.069] }, velocity = [0.1, 0, -0.4] },
            { name = "across", model = "cloth", box = { min = [0.099, 0.022, -0.02], max = [0.159, 0.023, 0.04] }, velocity = [-0.5, 0.1, 0] }])",
                       "sheets.toml", {});
}

// The built-in scene has deep shifting. Other fluids give it the other kinds.
Model every_term_with(Shifting shifting) {
    SceneDefinition scene = every_term_scene(2);
    for (FluidDefinition& fluid : scene.fluids) fluid.viscosity = 2e-3;
    if (shifting == Shifting::corrected) scene.fluids.back().density = 100;
    Model model = disturbed(build_model(scene));
    EXPECT_EQ(model.numerics.shifting, shifting);
    return model;
}

// Fluid on a floor with no sides, so that most of it is out of the reach of solids and has its
// gradient corrected. Its rows of cells are long enough for a GPU's work-groups to share.
SceneDefinition corrected_slab(int dimensions) {
    return parse_scene(R"(
        simulation = { spacing = 0.01, duration = 1, gravity = [2, 0, -9] }
        sph = { gradient_correction = true }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.3, 0.05, 0.07] } }]
        wall = [{ name = "floor", box = { min = [-0.03, -0.03, -0.04], max = [0.33, 0.08, 0] } }]
        probes = { p = { kind = "pressure", at = [0.2, 0, 0.05] }, v = { kind = "velocity", at = [0.1, 0, 0.06] } })",
                       "slab.toml", {"simulation.dimensions=" + std::to_string(dimensions)});
}

Model every_term_corrected() {
    SceneDefinition scene = every_term_scene(2);
    scene.sph.gradient_correction = true;
    return disturbed(build_model(scene));
}

std::vector<Model> mixed_models() {
    return {disturbed(build_model(every_term_scene(2))),
            disturbed(build_model(every_term_scene(3))),
            disturbed(shipped_model("kleefsman.toml", {"simulation.spacing=0.11"})),
            disturbed(build_model(every_solid_scene(2))),
            disturbed(build_model(every_solid_scene(3))),
            disturbed(build_model(every_coupling_scene(2))),
            every_term_with(Shifting::plain),
            every_term_with(Shifting::corrected),
            disturbed(build_model(rigid_jumble(2))),
            disturbed(build_model(rigid_jumble(3))),
            disturbed(build_model(crossed_sheets())),
            disturbed(build_model(rocking_bowl(2))),
            disturbed(build_model(rocking_bowl(3))),
            every_term_corrected(),
            disturbed(build_model(corrected_slab(2))),
            disturbed(build_model(corrected_slab(3)))};
}

// One fluid in rows of cells that are long enough for a GPU's work-groups to share, under gravity
// that is along no axis.
SceneDefinition trough(int dimensions, double smoothing_ratio) {
    SceneDefinition scene = parse_scene(
        R"(
        simulation = { spacing = 0.01, duration = 1, gravity = [2, 1, -9] }
        fluid = [{ name = "water", velocity = [1.5, 0, 0], box = { min = [0, 0, 0], max = [0.5, 0.06, 0.07] } }]
        wall = [{ name = "tank", container = true, open = ["+z", "+x"], box = { min = [0, 0, 0], max = [0.52, 0.06, 0.08] } }]
        [probes]
        p = { kind = "pressure", at = [0.2, 0.03, 0.02] }
        v = { kind = "velocity", at = [0.3, 0.03, 0.04] }
        f = { kind = "force", of = "tank" })",
        "trough.toml",
        {dimensions == 2 ? "simulation.dimensions=2" : "simulation.dimensions=3",
         dimensions == 2 ? "fluid.water.box.max=[0.9,0,0.05]" : "simulation.duration=1",
         dimensions == 2 ? "wall.tank.box.max=[0.92,0,0.06]" : "simulation.duration=1"});
    scene.sph.smoothing_ratio = smoothing_ratio;
    return scene;
}

// One fluid with a moving wall and bodies, which the GPUs' tiles serve. Nothing else acts on the
// fluid, so its kick ends their second pass.
SceneDefinition stirred_tank(int dimensions, std::vector<std::string> changes = {}) {
    changes.push_back("simulation.dimensions=" + std::to_string(dimensions));
    return parse_scene(R"(
        simulation = { spacing = 0.04, duration = 1 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.8, 0.24, 0.24] } }]
        body = [
            { name = "jelly", model = "elastic", box = { min = [0.24, 0.08, 0.04], max = [0.32, 0.16, 0.12] } },
            { name = "buoy", model = "rigid", density = 600, box = { min = [0.04, 0.04, 0.16], max = [0.16, 0.16, 0.28] } },
            { name = "sheet", model = "cloth", thickness = 0.01, box = { min = [0.6, 0.04, 0.13], max = [0.72, 0.2, 0.13] } }]
        wall = [
            { name = "tank", container = true, open = ["+z"], box = { min = [0, 0, 0], max = [0.8, 0.24, 0.32] } },
            { name = "stirrer", motion = { velocity = [0.1, 0, 0.1], ramp = 0 }, box = { min = [0.44, 0.04, 0.12], max = [0.52, 0.2, 0.28] } }]
        [probes]
        p = { kind = "pressure", at = [0.38, 0.12, 0.1] }
        v = { kind = "velocity", at = [0.38, 0.12, 0.18] }
        f = { kind = "force", of = "stirrer" }
        g = { kind = "force", of = "jelly" })",
                       "stirred.toml", changes);
}

// A fluid whose particles are the cloud's points.
Model model_on(const Cloud& cloud) {
    const bool flat = cloud.request.domain.sizes().y() == 0;
    Model model = model_of(R"(simulation = { duration = 1, spacing = 0.01 }
                              fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.5, 0.01, 0.5] } }])",
                           {flat ? "simulation.dimensions=2" : "simulation.dimensions=3"});
    model.domain = cloud.request.domain;
    model.scene.simulation.periodic = cloud.request.periodic;
    model.particles.resize(cloud.points.size());
    stir(model);
    model.particles.position = cloud.points;
    return model;
}

// Peaks are kept as floats, so even double precision holds to 1e-7 only.
void expect_same_readings(const SceneDefinition& scene, const std::vector<Engine>& engines,
                          double in_double = 1e-7) {
    const Model model = disturbed(build_model(scene));
    const auto reading = [&](Solver& solver) {
        Probes probes(model, solver);
        solver.run_to(2.5 * model.numerics.step_at_rest());
        std::vector<double> values = probes.read();
        values.push_back(double(solver.status().steps));
        return values;
    };
    const std::vector<double> expected = reading(*make_reference_solver(model));
    // A force is a sum of large terms that may nearly cancel, so its rounding goes with theirs.
    std::vector<double> sizes;
    // This is the push on one particle at a compression of 0.1%.
    const double push =
        1e-3 * model.numerics.bulk_modulus * model.mean_volume / scene.simulation.spacing;
    for (const ProbeDefinition& probe : scene.probes)
        sizes.resize(sizes.size() + components_of(probe.kind),
                     probe.kind == ProbeKind::force ? push : 0);
    sizes.push_back(0);
    for (const Engine& one : engines) {
        const std::vector<double> found = reading(*start_simulation(model, one).solver);
        ASSERT_EQ(found.size(), expected.size());
        const double tolerance = one.precision() == Precision::single ? 1e-4 : in_double;
        for (std::size_t k = 0; k < found.size(); ++k) {
            EXPECT_NEAR(found[k], expected[k],
                        tolerance * std::max(std::abs(expected[k]), sizes[k]))
                << describe(one) << ", value " << k;
        }
    }
}

class AgainstReference : public OnTarget {};
RUN_ON(AgainstReference, variants());

TEST_P(AgainstReference, ForcesAgree) {
    static const auto comparisons = [] {
        std::vector<Model> models = mixed_models();
        models.push_back(disturbed(build_model(every_coupling_scene(3))));
        return std::vector<RateComparison>(models.begin(), models.end());
    }();
    for (const Engine& one : every_engine()) {
        SCOPED_TRACE(describe(one));
        for (const RateComparison& comparison : comparisons) expect_all_hold(comparison.check(one));
    }
}

TEST_P(AgainstReference, ForcesAgreeOnAwkwardClouds) {
    for (const Cloud& cloud : point_clouds(0.03)) {
        // The reference's own doubles are too coarse for the last digits far from the origin.
        const bool far = cloud.request.domain.max().norm() > 100;
        if (cloud.points.size() < 2) continue;
        const RateComparison comparison(model_on(cloud));
        for (const Engine& one : every_engine()) {
            SCOPED_TRACE(cloud.name + ", " + describe(one));
            if (!far || one.precision() == Precision::single)
                expect_all_hold(comparison.check(one));
        }
    }
}

// At the larger ratio, a row has more candidates than one mask or one stage holds.
TEST_P(AgainstReference, LongRowsAgree) {
    static const std::vector<RateComparison> comparisons{
        RateComparison(disturbed(build_model(trough(3, 1.5)))),
        RateComparison(disturbed(build_model(trough(3, 2.6))))};
    for (const RateComparison& comparison : comparisons)
        expect_all_hold(comparison.check(engine()));
    expect_same_readings(trough(3, 1.732), {engine()});
}

// Two fluids with surface tension and shifting, in a channel whose walls cross its periodic faces.
// Its rows are long enough for tiles, so every tiled pass also reaches across those faces.
TEST_P(AgainstReference, PeriodicChannelsAgreeAfter100Steps) {
    static const auto comparisons = [] {
        std::vector<TrajectoryComparison> all;
        for (const char* axes : {"['x']", "['x','y']"}) {
            all.emplace_back(disturbed(model_of(R"(
                simulation = { spacing = 0.01, duration = 1, gravity = [1, 0, -9] }
                sph = { shifting = true }
                fluid = [
                    { name = "water", surface_tension = 0.07, velocity = [1, 0, 0], box = { min = [0, 0, 0], max = [0.2, 0.06, 0.04] } },
                    { name = "foam", density = 200, box = { min = [0, 0, 0.04], max = [0.2, 0.06, 0.06] } }]
                wall = [{ name = "channel", container = true, open = ["+z"], box = { min = [0, 0, 0], max = [0.2, 0.06, 0.08] } }])",
                                                {std::string("simulation.periodic=") + axes})));
        }
        return all;
    }();
    for (const Precision precision : {Precision::single, Precision::double_}) {
        if (precision == Precision::double_ && !engine().device()->info().double_precision)
            continue;
        for (const TrajectoryComparison& comparison : comparisons)
            expect_all_hold({comparison.check(engine(precision))});
    }
}

TEST_P(AgainstReference, VelocitiesAgreeAfter100Steps) {
    static const auto comparisons = [] {
        const std::vector<Model> models = mixed_models();
        return std::vector<TrajectoryComparison>(models.begin(), models.end());
    }();
    for (const Engine& one : every_engine()) {
        SCOPED_TRACE(describe(one));
        for (std::size_t k = 0; k < comparisons.size(); ++k) {
            SCOPED_TRACE("model " + std::to_string(k));
            expect_all_hold({comparisons[k].check(one)});
        }
    }
}

// The largest of the scenes, so one strategy for each back end.
class CoupledAgainstReference : public OnTarget {};
RUN_ON(CoupledAgainstReference, backends());

TEST_P(CoupledAgainstReference, VelocitiesAgreeAfter100StepsIn3D) {
    static const TrajectoryComparison comparison(disturbed(build_model(every_coupling_scene(3))));
    expect_all_hold({comparison.check(engine())});
}

TEST_P(CoupledAgainstReference, OneFluidAgreesAfter100Steps) {
    // No wall stands still in the second; in the third the kick is a kernel of its own.
    static const TrajectoryComparison comparisons[] = {
        TrajectoryComparison(disturbed(build_model(stirred_tank(3)))),
        TrajectoryComparison(
            disturbed(build_model(stirred_tank(2, {"wall.tank.motion.velocity=[0.05,0,0]"})))),
        TrajectoryComparison(disturbed(
            build_model(stirred_tank(2, {"simulation.gravity={amplitude=[3,0,1],period=2}"}))))};
    for (const TrajectoryComparison& comparison : comparisons)
        expect_all_hold({comparison.check(engine())});
}

// These are small enough for Oclgrind. They run every kernel of a simulation, with the adaptive
// step.
TEST_P(AgainstReference, EveryKernelOfSolidsAgreesOverAFewSteps) {
    SceneDefinition scene = every_solid_scene(2);
    scene.probes = {{"", "centre", ProbeKind::position, {0, 0, 0}, 1, {}},
                    {"", "point", ProbeKind::position, {0.03, 0, 0.05}, 0, {}, true},
                    {"", "knot", ProbeKind::position, {0.35, 0, 0.2}, 4, {}, true},
                    {"", "top", ProbeKind::front, {0, 0, 0}, 3, {2, 1}},
                    {"", "belt", ProbeKind::force, {0, 0, 0}, 0, {}}};
    // A hub, whose springs take several rows.
    NetworkDefinition& hub = scene.networks.emplace_back();
    for (std::uint32_t k = 0; k < 40; ++k) {
        hub.points.emplace_back(0.01 * k, 0, 0.2 + 0.02 * (k % 3));
        if (k > 0) hub.springs.push_back({0, k});
    }
    expect_same_readings(scene, every_engine());
    expect_same_readings(scene, {engine().with(PointLayout::records)});

    scene = crossed_sheets();
    scene.probes = {{"", "centre", ProbeKind::position, {0, 0, 0}, 1, {}}};
    expect_same_readings(scene, {engine()});

    scene = rigid_jumble(2);
    scene.probes = {{"", "drum", ProbeKind::force, {0, 0, 0}, 0, {}},
                    {"", "rail", ProbeKind::force, {0, 0, 0}, 1, {}}};
    if (engine().device()->info().double_precision)
        expect_same_readings(scene, {engine(Precision::double_)}, 1e-5);
}

TEST_P(AgainstReference, EveryKernelOfFluidAgreesOverAFewSteps) {
    SceneDefinition scene = every_term_scene(2);
    scene.simulation.spacing = 0.04;
    scene.probes = {{"", "p", ProbeKind::pressure, {0.25, 0, 0}, 0, {}},
                    {"", "v", ProbeKind::velocity, {0.28, 0, 0.12}, 0, {}},
                    {"", "h", ProbeKind::height, {0.3, 0, 0}, 0, {}},
                    {"", "top", ProbeKind::front, {0, 0, 0}, 0, {2, 1}},
                    {"", "low", ProbeKind::front, {0, 0, 0}, 1, {2, -1}},
                    {"", "belt", ProbeKind::force, {0, 0, 0}, 0, {}},
                    {"", "ball", ProbeKind::force, {0, 0, 0}, 1, {}}};
    expect_same_readings(scene, every_engine());
    expect_same_readings(trough(2, 2), {engine()});
    expect_same_readings(corrected_slab(2), {engine()});
}

TEST_P(AgainstReference, EveryKernelOfCouplingAgreesOverAFewSteps) {
    SceneDefinition scene = every_coupling_scene(2);
    scene.probes = {{"", "h", ProbeKind::height, {0.18, 0, 0}, 0, {}},
                    {"", "buoy", ProbeKind::position, {0.12, 0, 0.24}, 2, {}, true},
                    {"", "stirrer", ProbeKind::force, {0, 0, 0}, 1, {}},
                    {"", "flap", ProbeKind::force, {0, 0, 0}, 3, {}},
                    {"", "sheet", ProbeKind::force, {0, 0, 0}, 6, {}}};
    expect_same_readings(scene, every_engine(), 1e-5);  // Tracks are interpolated.
    scene = rocking_bowl(2);
    scene.probes = {{"", "bowl", ProbeKind::force, {0, 0, 0}, 0, {}}};
    expect_same_readings(scene, {engine()});
    expect_same_readings(stirred_tank(2), {engine()}, 1e-5);
}

TEST(Comparison, CatchesALawThatIsSlightlyWrong) {
    const Model model = disturbed(build_model(every_term_scene(2)));
    Model changed = model;
    changed.numerics.bulk_modulus *= 1.001;
    const std::vector<Rates> rates = reference_rates(model, {100});
    const std::vector<Rates> others = reference_rates(changed, {100});
    EXPECT_GT((others[0].force - rates[0].force).norm(), 1e-4 * rates[0].force.norm());
    EXPECT_FALSE((Check{"", NAN, 1}.holds()));
}

}  // namespace
}  // namespace springtide
