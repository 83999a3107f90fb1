// What must hold of any fluid, over random small scenes in 2-D and 3-D.
#include <fmt/format.h>

#include <numbers>

#include "engine/model/diagnostics/diagnostics.hpp"
#include "studies/validate/history.hpp"
#include "tests/support/scene_dice.hpp"

namespace springtide {
namespace {

class FluidProperty : public OnTarget {};
RUN_ON(FluidProperty, backends());

Vector with_height(Vector corner, double height) {
    corner.z() = height;
    return corner;
}

// A closed tank with a corner at the origin, and a block of water.
std::string water_in_a_tank(const SceneDice& dice, double spacing, const Vector& tank,
                            const std::string& water, double duration) {
    return fmt::format(R"(
        simulation = {{ dimensions = {}, spacing = {}, duration = {} }}
        fluid = [{{ name = "water", {} }}]
        [[wall]]
        name = "tank"
        container = true
        {}
        )",
                       dice.dimensions, spacing, duration, water, toml_box(Vector::Zero(), tank));
}

// A drop strikes a block of another fluid off centre, with no walls.
Model random_collision(SceneDice& dice, bool viscous, const Vector& gravity,
                       const std::vector<std::string>& overrides = {}) {
    const double spacing = dice.between(0.005, 0.02);
    const double radius = spacing * dice.between(3, 4) * (dice.dimensions == 2 ? 2 : 1);
    const Vector block = dice.in_space(1.5 * radius * (Vector::Ones() + dice.vector(0.2)));
    const Vector velocity = Vector::UnitX() + dice.vector(0.4);
    const double density = dice.between(400, 2500);
    const double viscosity = viscous ? spacing * dice.between(0.1, 0.5) : 1e-6;
    return model_of(
        fmt::format(R"(
        simulation = {{ dimensions = {0}, spacing = {1}, duration = {2}, gravity = {3}, domain = {{ min = [-0.6, -0.6, -0.6], max = [0.6, 0.6, 0.6] }} }}
        sph.sound_speed = 15
        fluid = [{{ name = "drop", viscosity = {4}, sphere = {{ center = [-{5}, 0, 0], radius = {5} }}, velocity = {6} }},
                 {{ name = "block", viscosity = {4}, density = {7}, {8} }}])",
                    dice.dimensions, spacing, 5 * spacing, toml_vector(gravity), viscosity, radius,
                    toml_vector(velocity), density, toml_box(Vector::Zero(), block)),
        overrides);
}

// The last state, and the most that rounding can add up to in that many steps, as a share.
std::pair<Particles, double> state_and_rounding(const Model& model, const Engine& engine) {
    const StartedSolver simulation = start_simulation(model, engine);
    Particles state = state_at(*simulation.solver, model.scene.simulation.duration);
    EXPECT_EQ(state.size(), model.particles.size());
    return {std::move(state), double(simulation.solver->status().steps) * 0x1p-24};
}

TEST_P(FluidProperty, MomentumChangesByTheImpulseOfGravityAlone) {
    for_random_scenes(4, 2, [](SceneDice& dice) {
        const Vector gravity = dice.vector(dice.seed % 3 == 0 ? 0 : 5);
        const Model model = random_collision(dice, dice.seed % 2 == 0, gravity);
        const auto [state, rounding] = state_and_rounding(model, engine());
        Vector expected = diagnose(model, model.particles).momentum;
        double size = 0;
        for (std::size_t i = 0; i < state.size(); ++i) {
            expected += state.mass[i] * gravity * model.scene.simulation.duration;
            size += state.mass[i] * state.velocity[i].norm();
        }
        EXPECT_LT((diagnose(model, state).momentum - expected).norm(), rounding * size);
    });
}

// The angular momentum about the origin, and the sum of the sizes of its terms.
std::pair<Vector, double> angular_momentum_and_size(const Particles& state) {
    std::pair<Vector, double> sums{Vector::Zero(), 0};
    for (std::size_t i = 0; i < state.size(); ++i) {
        sums.first += state.mass[i] * state.position[i].cross(state.velocity[i]);
        sums.second += state.mass[i] * state.position[i].norm() * state.velocity[i].norm();
    }
    return sums;
}

TEST_P(FluidProperty, AngularMomentumHoldsToRoundingWithoutShifting) {
    for_random_scenes(4, 2, [](SceneDice& dice) {
        const Model model =
            random_collision(dice, dice.seed % 2 == 0, Vector::Zero(), {"sph.shifting=false"});
        const auto [state, rounding] = state_and_rounding(model, engine());
        const auto [before, size] = angular_momentum_and_size(model.particles);
        EXPECT_LT((angular_momentum_and_size(state).first - before).norm(), rounding * size);
    });
}

// Shifting follows the strain rate, which in a rigid rotation is only that of the fluid's 1% of
// compression. A viscosity that brakes rotation takes most of the spin in this time.
TEST_P(FluidProperty, AViscousBlobKeepsItsSpin) {
    for_random_scenes(3, 1, [](SceneDice& dice) {
        const double radius = dice.between(0.035, 0.045) * (dice.dimensions == 2 ? 2 : 1);
        const double viscosity = dice.between(0.005, 0.02);
        Model model = model_of(fmt::format(R"(
            simulation = {{ dimensions = {}, spacing = 0.01, duration = {}, gravity = [0, 0, 0], domain = {{ min = [-0.2, -0.2, -0.2], max = [0.2, 0.2, 0.2] }} }}
            sph.sound_speed = 5
            fluid = [{{ name = "honey", viscosity = {}, sphere = {{ center = [0, 0, 0], radius = {} }} }}])",
                                           dice.dimensions, radius * radius / viscosity / 2,
                                           viscosity, radius));
        const Vector spin = 0.2 / radius * dice.axis();
        for (std::size_t i = 0; i < model.particles.size(); ++i)
            model.particles.velocity[i] = spin.cross(model.particles.position[i]);
        const Vector before = angular_momentum_and_size(model.particles).first;
        const Vector after =
            angular_momentum_and_size(state_and_rounding(model, engine()).first).first;
        EXPECT_LT((after - before).norm(), 0.01 * before.norm());
    });
}

// Fluid may be compressed by 1%, and its particles may settle a tenth of a spacing nearer to each
// wall, or further from it, than they are on the lattice.
TEST_P(FluidProperty, SettledWaterHasTheVolumeThatWasThrownIn) {
    for_random_scenes(3, 1, [](SceneDice& dice) {
        const double spacing = dice.between(0.01, 0.03);
        const Vector tank = spacing * dice.tank_cells(7, 36);
        const Vector margin = dice.in_space({spacing, spacing, 0});
        const std::string block = toml_box(with_height(2 * margin, 8 * spacing),
                                           with_height(tank - margin, 32 * spacing));
        const double duration = 300 * std::sqrt(spacing / 9.81) / dice.dimensions;
        const Vector velocity = dice.vector(std::sqrt(10 * 9.81 * spacing));
        const History run(
            model_of(water_in_a_tank(dice, spacing, tank,
                                     block + ", velocity = " + toml_vector(velocity), duration) +
                     "[probes]\ncentre = { kind = 'position', of = 'water' }"),
            engine());
        const bool flat = dice.dimensions == 2;
        const double volume = run.model.mean_volume * double(run.last.size());
        const double depth = volume / tank.x() / (flat ? 1 : tank.y());
        const double wetted_area_per_volume = 1 / depth + 2 / tank.x() + (flat ? 0 : 2 / tank.y());
        EXPECT_NEAR(2 * run.mean(run.columns[2], duration / 4) / depth, 1,
                    0.01 + 0.1 * spacing * wetted_area_per_volume);
    });
}

// The sum leaves out the compression of the walls' particles, which can give back a share of the
// energy of the order of the square of the Mach number: 1%.
TEST_P(FluidProperty, EnergyNeverRisesAsAColumnCollapses) {
    for_random_scenes(4, 2, [](SceneDice& dice) {
        const double spacing = dice.between(0.005, 0.05);
        const Vector tank = spacing * dice.tank_cells(9, 20);
        const Vector column =
            with_height(dice.between(0.4, 0.6) * tank, spacing * dice.between(10, 16));
        const double duration = 40 * std::sqrt(spacing / 9.81);
        const double viscosity =
            dice.seed % 2 == 0 ? 0.2 * spacing * std::sqrt(9.81 * spacing) : 1e-6;
        const Model model =
            model_of(water_in_a_tank(dice, spacing, tank,
                                     fmt::format("{}, viscosity = {}",
                                                 toml_box(Vector::Zero(), column), viscosity),
                                     duration) +
                     (dice.whole(0, 1) == 0 ? "slip = true" : ""));
        const StartedSolver simulation = start_simulation(model, engine());
        const double first = diagnose(model, model.particles).energy();
        double least = first;
        for (int frame = 1; frame <= 40; ++frame) {
            const Particles state = state_at(*simulation.solver, duration * frame / 40);
            ASSERT_EQ(state.size(), model.particles.size());
            const double energy = diagnose(model, state).energy();
            ASSERT_LT(energy, least + 0.01 * first) << "frame " << frame;
            least = std::min(least, energy);
        }
        EXPECT_LT(least, 0.9 * first) << "The column has not collapsed.";
    });
}

// Two walls press on each particle and no fluid lies behind it, so this is the stiffest place for
// spray. Each is a fluid of its own, since one fluid cannot start so crowded.
TEST_P(FluidProperty, SprayThatCrowdsIntoAnEdgeGainsNoEnergy) {
    for (const auto& [count, speed] : {std::pair(3, 0.1), std::pair(6, 0.5)}) {
        std::string scene = R"(
            simulation = { spacing = 0.02, duration = 0.2, gravity = [-7, -7, 0] }
            sph.sound_speed = 20
            [[wall]]
            name = "tank"
            container = true
            slip = true
            box = { min = [0, 0, 0], max = [0.14, 0.14, 0.3] }
        )";
        for (int k = 0; k < count; ++k) {
            const Vector corner(-0.004, -0.004, 0.1 + 0.016 * k);
            scene += fmt::format("[[fluid]]\nname = \"drop{0}\"\nvelocity = [{1}, {1}, 0]\n{2}\n",
                                 k, -speed, toml_box(corner, corner + Vector::Constant(0.02)));
        }
        const Model model = model_of(scene);
        const StartedSolver simulation = start_simulation(model, engine());
        const double first = diagnose(model, model.particles).energy();
        for (int frame = 1; frame <= 10; ++frame) {
            const Particles state = state_at(*simulation.solver, 0.02 * frame);
            ASSERT_LT(diagnose(model, state).energy(), 1.02 * first) << count << " at " << frame;
        }
    }
}

// In an edge, walls fill so much of a particle's kernel that the surface hardly shows. Were it
// sealed there, it could hold suction and climb the walls.
TEST_P(FluidProperty, AirReachesTheSurfaceInTheEdgesOfATank) {
    const Model model = model_of(R"(
        simulation = { spacing = 0.02, duration = 0.4 }
        fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.16, 0.16, 0.1] } }]
        wall = [{ name = "tank", box = { min = [0, 0, 0], max = [0.16, 0.16, 0.2] }, container = true }]
    )");
    const Particles state = state_at(*start_simulation(model, engine()).solver, 0.4);
    for (std::size_t i = 0; i < state.size(); ++i)
        EXPECT_EQ(state.air[i], state.position[i].z() > 0.08 ? 1 : 0)
            << state.position[i].transpose();
}

// Fluid may be compressed by 1%, and finds a surface to within a tenth of a spacing.
TEST_P(FluidProperty, ArchimedesLiftsASubmergedBall) {
    for_random_scenes(2, 1, [](SceneDice& dice) {
        const double spacing = dice.between(0.005, 0.05);
        const bool flat = dice.dimensions == 2;
        const Vector tank = spacing * dice.tank_cells(12, flat ? 24 : 16);
        const Vector pool = with_height(tank, tank.z() - 4 * spacing);
        const double radius = spacing * (flat ? dice.between(4, 6) : dice.between(2.8, 3.2));
        const double density = dice.between(700, 1400);
        const double duration = 12 * std::sqrt(spacing / 9.81);
        const History run(
            model_of(water_in_a_tank(
                         dice, spacing, tank,
                         fmt::format("{}, density = {}", toml_box(Vector::Zero(), pool), density),
                         duration) +
                     fmt::format(R"([[wall]]
                name = "ball"
                sphere = {{ center = {}, radius = {} }}
                [probes]
                lift = {{ kind = "force", of = "ball" }})",
                                 toml_vector(pool / 2 + dice.vector(spacing / 2)), radius)),
            engine());
        const double volume = std::numbers::pi * radius * radius * (flat ? 1 : 4 * radius / 3);
        EXPECT_NEAR(run.mean(run.columns[2], 0.7 * duration) / (density * 9.81 * volume), 1,
                    0.01 + 0.1 * spacing * dice.dimensions / radius);
    });
}

// The draught is known to half of a spacing, since whole particles pack under the raft.
TEST_P(FluidProperty, ArchimedesGivesTheDraughtOfARaftThatStartsTooHigh) {
    for_random_scenes(2, 1, [](SceneDice& dice) {
        const double spacing = dice.between(0.005, 0.05);
        const Vector tank = spacing * dice.tank_cells(12, 16);
        const double depth = 7 * spacing;
        const double thickness = 4 * spacing;
        const double share = dice.between(0.35, 0.75);
        const Vector margin =
            dice.in_space(Vector::Constant(spacing * (dice.dimensions == 2 ? 6 : 3)));
        const double duration = 60 * std::sqrt(spacing / 9.81);
        const History run(
            model_of(water_in_a_tank(dice, spacing, tank,
                                     toml_box(Vector::Zero(), with_height(tank, depth)), duration) +
                     fmt::format(R"([[body]]
                name = "raft"
                model = "rigid"
                density = {}
                {}
                [probes]
                raft = {{ kind = "position", of = "raft" }})",
                                 1000 * share,
                                 toml_box(with_height(margin, depth),
                                          with_height(tank - margin, depth + thickness)))),
            engine());
        const Vector raft = tank - 2 * margin;
        const double covered =
            raft.x() / tank.x() * (dice.dimensions == 2 ? 1 : raft.y() / tank.y());
        const double level = depth + covered * share * thickness;
        EXPECT_NEAR(run.mean(run.columns[2], 0.7 * duration), level + (0.5 - share) * thickness,
                    spacing / 2);
    });
}

// Under Froude's scaling, lengths grow by `scale`, and times and speeds by its square root.
struct ReferenceFrame {
    Eigen::Matrix3d turn = Eigen::Matrix3d::Identity();
    Vector drift = Vector::Zero();
    double scale = 1;

    [[nodiscard]] Vector place(const Vector& point) const { return scale * (turn * point); }
    [[nodiscard]] Vector velocity(const Vector& own) const {
        return std::sqrt(scale) * (turn * own) + drift;
    }
};

// The relative L2 difference of two runs' velocities. Particles are matched by where they start.
double difference_between_frames(const Model& model, const Model& other,
                                 const ReferenceFrame& frame, const Engine& engine) {
    const Particles state = state_and_rounding(model, engine).first;
    const Particles seen = state_and_rounding(other, engine).first;
    const std::vector<Vector>& starts = other.particles.position;
    if (state.size() != model.particles.size() || seen.size() != starts.size() ||
        seen.size() != state.size())
        return INFINITY;
    double difference = 0;
    double size = 0;
    for (std::size_t i = 0; i < state.size(); ++i) {
        const Vector start = frame.place(model.particles.position[i]);
        const auto match = std::ranges::min_element(
            starts, {}, [&](const Vector& at) { return (at - start).squaredNorm(); });
        difference += (seen.velocity[match - starts.begin()] - frame.velocity(state.velocity[i]))
                          .squaredNorm();
        size += frame.scale * state.velocity[i].squaredNorm();
    }
    return std::sqrt(difference / size);
}

// Frames differ by rounding alone, as a back end does from the reference solver, and this is the
// limit of that comparison after 100 steps.
constexpr double frame_tolerance = 1e-3;

TEST_P(FluidProperty, ACollisionIsTheSameInAMovingFrameTurnedByAnyAngle) {
    for_random_scenes(4, 2, [](SceneDice& dice) {
        Model model = random_collision(dice, dice.seed % 2 == 0, Vector::Zero());
        model.scene.simulation.time_step = model.numerics.stable_step_at_rest() / 2;
        model.scene.simulation.duration = 100 * model.longest_step();
        const double angle = dice.between(0, 2 * std::numbers::pi);
        const ReferenceFrame frame{Eigen::AngleAxisd(angle, dice.axis()).matrix(), dice.vector(1)};
        Model other = model;
        for (Vector& position : other.particles.position) position = frame.place(position);
        for (Vector& velocity : other.particles.velocity) velocity = frame.velocity(velocity);
        EXPECT_LT(difference_between_frames(model, other, frame, engine()), frame_tolerance);
    });
}

// A column collapses against a step for 100 time steps. The dice are a copy, so that each frame
// gets the same scene. The step stands `cells_clear` spacings from the tank's floor and sides.
Model collapse_in_frame(SceneDice dice, const ReferenceFrame& frame, int cells_clear) {
    constexpr double spacing = 0.02;
    const Vector tank = spacing * dice.tank_cells(9, 14);
    const Vector gap = dice.in_space(Vector::Constant(cells_clear * spacing));
    const Vector column =
        dice.in_space(spacing * Vector{5.0, double(dice.whole(4, 8)), double(dice.whole(8, 12))});
    const Vector velocity = dice.vector(0.3);
    const double root = std::sqrt(frame.scale);
    const auto box = [&](const Vector& corner, const Vector& opposite) {
        return toml_box(frame.place(corner), frame.place(opposite));
    };
    return model_of(fmt::format(
        R"(
        simulation = {{ dimensions = {0}, spacing = {1}, duration = {2}, time_step = {3}, gravity = {4} }}
        sph.sound_speed = {5}
        fluid = [{{ name = "water", viscosity = {6}, velocity = {7}, {8} }}]
        wall = [{{ name = "tank", container = true, {9}{11} }}, {{ name = "step", {10}{11} }}])",
        dice.dimensions, spacing * frame.scale, 0.08 * root, 0.0008 * root,
        toml_vector(frame.turn * Vector(0, 0, -9.81)), 20 * root,
        (dice.seed % 2 == 0 ? 5e-3 : 1e-6) * frame.scale * root,
        toml_vector(frame.velocity(velocity)), box(Vector::Zero(), column),
        box(Vector::Zero(), tank),
        box({6 * spacing, gap.y(), gap.z()}, with_height(tank - gap, 4 * spacing)),
        frame.drift.isZero(0) ? "" : ", motion.velocity = " + toml_vector(frame.drift)));
}

double difference_of_collapse(const SceneDice& dice, const ReferenceFrame& frame,
                              const Engine& engine, int cells_clear = 0) {
    return difference_between_frames(collapse_in_frame(dice, {}, cells_clear),
                                     collapse_in_frame(dice, frame, cells_clear), frame, engine);
}

// Still walls that touch are sampled as one solid and moving ones are not, so these do not touch.
TEST_P(FluidProperty, ACollapseIsTheSameInAMovingTank) {
    for_random_scenes(2, 2, [](SceneDice& dice) {
        const ReferenceFrame frame{.drift = dice.vector(1)};
        EXPECT_LT(difference_of_collapse(dice, frame, engine(), 1), frame_tolerance);
    });
}

TEST_P(FluidProperty, ACollapseIsTheSameTurnedByRightAngles) {
    for_random_scenes(2, 2, [](SceneDice& dice) {
        Eigen::Quaterniond turn(
            Eigen::AngleAxisd(dice.whole(1, 3) * std::numbers::pi / 2, Vector::UnitY()));
        if (dice.dimensions == 3)
            turn *= Eigen::Quaterniond(Eigen::AngleAxisd(std::numbers::pi / 2, Vector::UnitX()));
        const ReferenceFrame frame{.turn = turn.matrix().array().round()};
        EXPECT_LT(difference_of_collapse(dice, frame, engine()), frame_tolerance);
    });
}

TEST_P(FluidProperty, ACollapseIsTheSameUnderFroudeScaling) {
    for_random_scenes(2, 2, [](SceneDice& dice) {
        const ReferenceFrame frame{
            .scale = std::pow(10, dice.between(1, 2) * (dice.seed % 2 == 0 ? -1 : 1))};
        EXPECT_LT(difference_of_collapse(dice, frame, engine()), frame_tolerance);
    });
}

}  // namespace
}  // namespace springtide
