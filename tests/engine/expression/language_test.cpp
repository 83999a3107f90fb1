// The language of expressions, and how a scene's mistakes in it are reported.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "engine/base/errors.hpp"
#include "engine/expression/expression.hpp"
#include "engine/io/scene/scene_file.hpp"
#include "tests/support/support.hpp"

namespace springtide {
namespace {

using expression::Expression;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

const std::vector<expression::Variable> some_variables{
    {"a", 0}, {"body.beam.damping", 1}, {"odd-name", 2}, {"v", 0, true}};
constexpr std::array some_values{2.0, 3.0, 6.0};

Expression parsed(const std::string& text) { return expression::parse(text, some_variables); }

TEST(Language, GivesWhatArithmeticGives) {
    const std::pair<const char*, double> cases[] = {
        {"1 + a * 3 - 4 / a", 5},
        {"10 - a - 3", 5},
        {"12 / a / 3", 2},
        {"-a^2", -4},
        {"a^-1 + a^3^2 + a^0 + (2 * a)^1.5", 521.5},
        {"a^a + pow(-a, 3)", -4},
        {".5e1 + 1.", 6},
        {"body.beam.damping * `odd-name`", 18},
        {"norm(v) + v.z + (2 * v).y", 19},
        {"dot(v, [1, 10, 100]) + cross(v, [1, 0, 0]).z", 629},
        {"7 * unit(v).x + norm(unit(v - v))", 2},
        {"b = a + 1; w = b * v;  # a comment\n w.y", 9},
        {"min(5, a, 3) + max(v, 4).x + clamp(a, 3, 9) + hypot(3, 2 * a)", 14},
        {"mod(-a, 3) + floor(-a / 4) + ceil(a / 4) + sign(-a) + sign(a - 2)", 0},
        {"smoothstep(1, 5, a) + smoothstep(0, 1, a) + smoothstep(3, 4, a)", 1.15625},
        {"log10(50 * a) + cos(pi * a)", 3},
        {"(a < 2) + 2 * (a <= 2) + 4 * (a > 1) + 8 * (a >= 3) + 16 * (a == 2) + 32 * (a != 2)", 22},
        {"(1 < a < 3) + 2 * (3 < a < 5)", 1},
        {"a > 1 or a > 3 and a > 4", 1},
        {"not a > 3 and not not a", 1},
        {"if(a > 3, sqrt(-a), 7)", 7}};
    for (const auto& [text, value] : cases)
        EXPECT_NEAR(parsed(text).evaluate(some_values), value, 1e-12) << text;
}

TEST(Language, NoFunctionHidesWhatIsNotANumber) {
    for (const char* text : {"min(sqrt(-a), 1)", "min(1, sqrt(-a))", "max(sqrt(-a), 1)",
                             "max(1, sqrt(-a))", "clamp(log(-a), 0, 1)", "sign(sqrt(-a))"})
        EXPECT_TRUE(std::isnan(parsed(text).evaluate(some_values))) << text;
}

TEST(Language, AConditionIsToldFromANumber) {
    EXPECT_TRUE(parsed("not a").is_condition());
    EXPECT_FALSE(parsed("a - 1").is_condition());
}

TEST(Language, DerivativesAgreeWithDifferences) {
    for (const char* text :
         {"a^3 / (1 + a) - 2^a + a^a", "exp(-a) * log(a) + sqrt(a) - abs(-a)",
          "sin(a) * cos(2 * a) + tan(a)", "asin(a / 4) + 3 * acos(a / 3) + atan(a)",
          "sinh(a) + 2 * cosh(a) + tanh(a)", "atan2(a, 3) + atan2(1, a^2)",
          "min(a^2, 9) + max(a, 1) + if(a > 1, a^2, a) + mod(a^2, 3)",
          "smoothstep(0, 5, a) + norm(v) + unit(v).y",
          "a + max(0, 1 - a)^0.3 + sqrt(max(0, -a))"}) {
        const Expression whole = parsed(text);
        constexpr double step = 1e-6;
        const double difference = (whole.evaluate(std::array{2 + step, 3.0, 6.0}) -
                                   whole.evaluate(std::array{2 - step, 3.0, 6.0})) /
                                  (2 * step);
        EXPECT_NEAR(whole.derivative(0).evaluate(some_values), difference, 1e-7) << text;
    }
}

TEST(Language, AMistakeHasItsPlaceAndCause) {
    std::string many = "a";
    for (int k = 2; k < 400; ++k) many += fmt::format("+{}", k);
    const std::tuple<std::string, std::size_t, const char*> cases[] = {
        {"", 0, "the expression ends"},
        {"2a", 1, "A product needs its *"},
        {"sin(a  ", 5, "expected \")\""},
        {"a ** 2", 2, "Write ^"},
        {"a + bb", 4, "unknown name \"bb\""},
        {"1 + sine(a)", 4, "unknown function"},
        {"a + sin", 4, "is a function"},
        {"atan2(a)", 0, "takes two arguments, not 1"},
        {"v + a", 2, "a vector on one side"},
        {"v * v", 2, "dot(a, b)"},
        {"v < 1", 2, "takes numbers"},
        {"norm(a)", 5, "takes a vector"},
        {"a.x", 2, "no components"},
        {"[1, 2]", 0, "three components"},
        {"a = 1; a", 0, "has a meaning already"},
        {"a + 1 / 0", 6, "no finite number"},
        {"1e999", 0, "out of range"},
        {"a; }", 3, "has no meaning"},
        {"a − 1", 2, "plain ASCII"},
        {std::string(3000, '('), 40, "nest 40 deep"},
        {std::string(3000, '-'), 40, "nest 40 deep"},
        {std::string(5000, ' '), 4000, "4000 characters"},
        {many, many.find("+251"), "500 operations"}};
    for (const auto& [text, offset, cause] : cases) {
        try {
            parsed(text);
            ADD_FAILURE() << text;
        } catch (const expression::Mistake& mistake) {
            EXPECT_EQ(mistake.offset, offset) << text;
            EXPECT_THAT(mistake.what(), HasSubstr(cause));
        }
    }
}

// The tail starts on line 11.
auto reading(const std::string& tail, const std::vector<std::string>& overrides = {}) {
    return [=] {
        model_of(
            "[simulation]\nduration = 2\n[parameters]\nomega = 2\nrate = 1\n[[network]]\n"
            "name = 'net'\nmass = 1\npoints = [[0, 0, 0], [1, 0, 0]]\nsprings = [[0, 1]]\n" +
                tail,
            overrides);
    };
}

TEST(SceneExpressions, AMistakeIsReportedAtItsLineAndColumn) {
    const std::pair<const char*, const char*> cases[] = {
        {"tension = \"2 * omgea\"", "test.toml:11:16: "},
        {"tension='omgea'", "test.toml:11:10: "},
        {R"(tension = "\u0032\t* omgea")", "test.toml:11:22: "},
        {"tension = '''\n  s = 1; # é\n  s * omgea'''", "test.toml:13:7: "},
        {"tension = \"\"\"\r\n1 +\r\n 2 * \\\r\n   omgea\"\"\"", "test.toml:14:4: "},
        {"tension = '1'\n[[force]]\nname = 'é'\nacceleration = [0, 'x', 'z * omgea']",
         "test.toml:14:30: "}};
    for (const auto& [tail, place] : cases) {
        EXPECT_THAT(reading(tail), ThrowsMessage<InputError>(testing::AllOf(
                                       StartsWith(place), HasSubstr("Did you mean \"omega\"?"))));
    }
    EXPECT_THAT(reading("", {"network.net.tension=2 * strech"}),
                ThrowsMessage<InputError>(
                    testing::AllOf(HasSubstr("at character 5"), HasSubstr("\"stretch\"?"))));
}

TEST(SceneExpressions, WhatCannotRunIsRefused) {
    const std::string force = "stiffness = 1\n[[force]]\nname = 'f'\n";
    const std::string wall =
        "stiffness = 1\n[[wall]]\nname = 'w'\nsphere = { center = [0, 0, 5], radius = 1 }\n";
    const std::pair<std::string, const char*> cases[] = {
        {"tension = 'position'", "must be a number"},
        {"tension = 'stiffness * stretch'", "needs a \"stiffness\""},
        {"tension = 'stretch'\nstiffness = 2", "has no effect"},
        {"tension = 'rate'", "\"rate\" in [parameters] has a meaning already"},
        {"tension = 'strain'\nrest_length = 0", "not finite at the start"},
        {force + "acceleration = 'x'", "must be a vector"},
        {force + "acceleration = [0, 0]", "three components"},
        {force + "acceleration = 'position / x'", "not finite at the start, for \"net\" at (0,"},
        {force + "acceleration = 'position'\non = 'nte'", "Did you mean \"net\"?"},
        {wall + "motion = { displacement = '[x, 0, 0]' }", "unknown name \"x\""},
        {wall + "motion = { displacement = '[t > 0.7, 0, 0]' }", "jumps at t = 0.7 s"},
        {wall + "motion = { displacement = '[mod(t, 1.5), 0, 0]' }", "jumps at t = 1.5 s"},
        {wall + "motion = { displacement = '[t + if(t > 1, 0.001, 0), 0, 0]' }",
         "jumps at t = 1 s"},
        {wall + "motion = { rotation = '[log(1.1 - t), 0, 0]' }", "no finite value at t = 1.1"},
        {wall + "motion = { velocity = '[t, 0, 0]' }", "goes in \"displacement\""}};
    for (const auto& [tail, cause] : cases)
        EXPECT_THAT(reading(tail), ThrowsMessage<InputError>(HasSubstr(cause))) << tail;
}

TEST(SceneExpressions, AnOverrideMustNameAParameter) {
    const std::string law = "tension = 'omega * stretch'";
    EXPECT_THAT(reading(law, {"parameters.omgea=3"}),
                ThrowsMessage<InputError>(HasSubstr("Did you mean \"omega\"?")));
    EXPECT_THAT(reading(law, {"parameters.sin=3"}),
                ThrowsMessage<InputError>(HasSubstr("has a meaning")));
    EXPECT_NO_THROW(reading(law, {"parameters.rate=3"})());
    EXPECT_NO_THROW(reading(law, {"parameters.k=3", "network.net.tension=k * stretch"})());
}

TEST(SceneExpressions, AWallMovesAsTheSameSineDoes) {
    const auto motion_of = [](const std::string& keys) {
        return model_of(
                   "[simulation]\nduration = 2\n[[network]]\nname = 'n'\nmass = 1\npoints = "
                   "[[0, 0, 0]]\n[[wall]]\nname = 'w'\nsphere = { center = [0, 0, 5], radius = 1 "
                   "}\nmotion = { start = 0.2, stop = 1.5, " +
                   keys + " }")
            .scene.walls[0]
            .motion;
    };
    const auto exact =
        motion_of("amplitude = [0.1, 0.2, 0], angle = [0, 30, 10], period = 0.5, ramp = 0");
    const auto written = motion_of(
        "displacement = '[7, 0, 0] + [0.1, 0.2, 0] * sin(4 * pi * t)', "
        "rotation = [0, '30 * sin(4 * pi * t)', '10 * sin(4 * pi * t)']");
    for (const double time : {0.0, 0.1, 0.33, 0.9, 1.7}) {
        const Pose a = exact->at(time);
        const Pose b = written->at(time);
        const Vector arm(1, 2, 3);
        EXPECT_LT((a.origin + a.turn * arm - b.origin - b.turn * arm).norm(), 1e-12);
        EXPECT_LT((a.velocity_at(arm) - b.velocity_at(arm)).norm(), 1e-11);
        EXPECT_LT((a.acceleration_at(arm) - b.acceleration_at(arm)).norm(), 1e-7);
    }
    EXPECT_NEAR(written->shift.finest_time(), 0.1 / (4 * std::numbers::pi), 1e-4);
}

}  // namespace
}  // namespace springtide
