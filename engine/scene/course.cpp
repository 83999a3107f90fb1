#include "engine/scene/course.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/expression/graph.hpp"

namespace springtide {

Course::Course(Formula formula, double duration) : formula_(std::move(formula)) {
    const expression::Expression rate = formula_.expression.derivative(slots::time);
    formula_.expression =
        expression::join(std::array{formula_.expression, rate, rate.derivative(slots::time)});
    start_ = at(0).value;
    survey(duration);
}

void Course::survey(double duration) {
    // A prime number of them, so that they do not all meet a sine at one phase.
    constexpr int intervals = 1021;
    const double gap = duration / intervals;
    std::vector<Instant> instants;
    instants.reserve(intervals + 1);
    double size = 0, speed = 0, acceleration = 0;
    for (int k = 0; k <= intervals; ++k) {
        const Signal::Sample& sample = instants.emplace_back(instant(k * gap)).sample;
        size = std::max(size, sample.value.norm());
        speed = std::max(speed, sample.rate.norm());
        acceleration = std::max(acceleration, sample.second_rate.norm());
    }
    for (int k = 0; k < intervals; ++k) refuse_jump(instants[k], instants[k + 1], size);
    if (speed > 0)
        finest_time_ = 0.1 / std::max(speed / (size + gap * speed), acceleration / speed);
}

// A change that the rates do not explain, and that survives every halving of its interval, is a
// jump.
void Course::refuse_jump(Instant from, Instant to, double size) const {
    const auto unexplained = [](const Instant& a, const Instant& b) {
        return (b.sample.value - a.sample.value -
                (b.time - a.time) / 2 * (a.sample.rate + b.sample.rate))
            .norm();
    };
    for (int k = 0; k < 40; ++k) {
        if (unexplained(from, to) <= 1e-5 * size) return;
        const Instant middle = instant((from.time + to.time) / 2);
        (unexplained(from, middle) > unexplained(middle, to) ? to : from) = middle;
    }
    // What is left is no jump if it lies in the rates alone.
    if ((to.sample.value - from.sample.value).norm() <= 1e-5 * size) return;
    throw InputError(formula_.place,
                     fmt::format("{} jumps at t = {:.6g} s, and a wall cannot. Ease it with "
                                 "smoothstep(from, to, t).",
                                 formula_.title, to.time));
}

Signal::Sample Course::at(double time) const {
    std::vector<double> inputs = formula_.inputs;
    inputs[slots::time] = time;
    Eigen::Matrix3d columns;
    formula_.expression.evaluate(inputs, {columns.data(), 9});
    for (int k = 0; k < 2; ++k) {
        if ((columns.col(k).array().abs() <= 1e12).all()) continue;
        throw InputError(formula_.place,
                         fmt::format("{} has no finite {} at t = {:.6g} s.", formula_.title,
                                     k == 0 ? "value" : "speed", time));
    }
    // As t^1.5 has at 0, for an instant.
    if (!columns.col(2).allFinite()) columns.col(2).setZero();
    return {columns.col(0) - start_, columns.col(1), columns.col(2)};
}

}  // namespace springtide
