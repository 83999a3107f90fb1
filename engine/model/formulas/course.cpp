#include "engine/model/formulas/course.hpp"

#include <fmt/core.h>

#include <cmath>

#include "engine/model/errors.hpp"
#include "engine/model/expression/graph.hpp"

namespace springtide {

Course::Course(Formula formula, double duration) : formula_(std::move(formula)) {
    const expression::Expression rate = formula_.expression.derivative(slots::time);
    formula_.expression =
        expression::join(std::array{formula_.expression, rate, rate.derivative(slots::time)});
    start_ = at(0).value;

    // A prime number of them, so that they do not all meet a sine at one phase.
    constexpr int intervals = 1021;
    const double gap = duration / intervals;
    Signal::Sample last = at(0);
    double size = 0, speed = 0, acceleration = 0;
    std::vector<double> suspects;
    for (int k = 1; k <= intervals; ++k) {
        const Signal::Sample next = at(k * gap);
        size = std::max(size, next.value.norm());
        speed = std::max(speed, next.rate.norm());
        acceleration = std::max(acceleration, next.second_rate.norm());
        if ((next.value - last.value).norm() > 2 * gap * (last.rate.norm() + next.rate.norm()))
            suspects.push_back(k * gap);
        last = next;
    }
    for (const double end : suspects) refuse_jump(end - gap, end, size);
    if (speed > 0)
        finest_time_ = 0.1 / std::max(speed / (size + gap * speed), acceleration / speed);
}

// A change that survives every halving of its interval is a jump.
void Course::refuse_jump(double from, double to, double size) const {
    const auto change = [&](double a, double b) { return (at(b).value - at(a).value).norm(); };
    for (int k = 0; k < 40; ++k) {
        const double middle = (from + to) / 2;
        (change(from, middle) > change(middle, to) ? to : from) = middle;
    }
    if (change(from, to) <= 1e-5 * size) return;
    throw InputError(formula_.place,
                     fmt::format("{} jumps at t = {:.6g} s, and a wall cannot. Ease it with "
                                 "smoothstep(from, to, t).",
                                 formula_.title, to));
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
