// Finding soft bodies that have crossed, in states that are moved by hand.
#include "engine/model/diagnostics/crossings.hpp"

#include "engine/base/errors.hpp"
#include "tests/support/solid_scenes.hpp"

namespace springtide {
namespace {

using testing::HasSubstr;

const std::string block = "model = 'elastic', box = { min = [0, 0, 0], max = [0.08, 0.08, 0.08] }";
const std::string sheet =
    "model = 'cloth', box = { min = [0, 0, 0.0795], max = [0.08, 0.08, 0.0805] }";

// It stands on edge, with its lower border at this height.
std::string blade(double low) {
    return fmt::format(
        "model = 'cloth', box = {{ min = [0.03, 0.02, {}], max = [0.031, 0.06, {}] }}", low,
        low + 0.06);
}

Particles with_second_lowered(const Model& model, double by) {
    Particles state = model.particles;
    for (std::size_t i = 0; i < state.size(); ++i) state.position[i].z() -= by * state.object[i];
    return state;
}

TEST(Crossings, AreFoundBeyondWhatContactAllowsAndNotBefore) {
    const std::string cube =
        "model = 'springs', box = { min = [0.02, 0.02, 0.09], max = [0.06, 0.06, 0.13] }";
    for (const int dimensions : {2, 3}) {
        for (const auto& [lower, upper] :
             {std::pair{block, cube}, {block, blade(0.09)}, {sheet, blade(0.09)}}) {
            const Model model = solids_model(
                fmt::format("dimensions = {}, duration = 1", dimensions), "", {lower, upper});
            SCOPED_TRACE(fmt::format("{}-D: {}", dimensions, upper));
            // They start 0.01 m apart. A solid may be dented, but sheets keep a gap.
            const double allowed = lower == sheet ? 0.009 : 0.018;
            EXPECT_NO_THROW(refuse_crossings(model, 0.5, with_second_lowered(model, allowed)));
            EXPECT_THAT([&] { refuse_crossings(model, 0.5, with_second_lowered(model, 0.022)); },
                        testing::ThrowsMessage<RunError>(testing::AllOf(
                            HasSubstr("by t = 0.5 s, \"b1\" has gone into \"b0\" near (0.0"))));
        }
    }
}

TEST(Crossings, ThatTheSceneBeginsWithAreNoFault) {
    const Model model = solids_model("duration = 1", "", {block, blade(0.05)});
    ASSERT_EQ(find_crossings(model, model.particles).size(), 1U);
    EXPECT_NO_THROW(refuse_crossings(model, 0.5, with_second_lowered(model, 0.01)));
}

// Its two halves would seem to hold all that lies between them.
TEST(Crossings, ABodyThatIsWrappedRoundAPeriodicAxisHoldsNothing) {
    const Model model = solids_model(
        "dimensions = 2, duration = 1, periodic = ['x'], domain = { min = [-0.2, 0, -1], max = "
        "[0.2, 0, 1] }",
        "", {"model = 'elastic', box = { min = [0.12, 0, 0], max = [0.2, 0, 0.08] }", blade(0.01)});
    Particles state = model.particles;
    for (Vector& place : state.position) place = model.wrapped(place + Vector(0.03, 0, 0));
    EXPECT_TRUE(find_crossings(model, state).empty());
}

}  // namespace
}  // namespace springtide
