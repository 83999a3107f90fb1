#include "studies/fit/goals.hpp"

#include <fmt/format.h>

#include <numeric>

#include "studies/sweep/probe_history.hpp"

namespace springtide::fitting {
namespace {

using expression::Expression;

constexpr std::array statistic_names{"final", "min", "max", "peak", "mean", "rms", "integral"};
using Statistics = std::array<double, statistic_names.size()>;

// Of the straight lines through the samples, so that it does not matter where `from` falls.
Statistics statistics_of(const Numbers& times, const Numbers& values, double from) {
    const std::size_t after = std::size_t(std::ranges::upper_bound(times, from) - times.begin());
    double value = values[after - 1];
    if (after < times.size()) {
        value = std::lerp(value, values[after],
                          (from - times[after - 1]) / (times[after] - times[after - 1]));
    }
    double least = value;
    double most = value;
    double area = 0;
    double squares = 0;
    for (std::size_t k = after; k < times.size(); value = values[k++]) {
        const double span = times[k] - std::max(from, times[k - 1]);
        area += span * (value + values[k]) / 2;
        squares += span * (value * value + values[k] * values[k]) / 2;
        least = std::min(least, values[k]);
        most = std::max(most, values[k]);
    }
    const double span = times.back() - from;
    return {value, least, most, std::max(-least, most), area / span, std::sqrt(squares / span),
            area};
}

// How far a condition is from holding, which goes on below 0 where it does, so that it has a slope
// on both sides.
double gap_of(Expression condition, const Numbers& inputs) {
    using expression::Operation;
    const std::uint32_t root = condition.results[0];
    condition.results.resize(condition.nodes.size());
    std::iota(condition.results.begin(), condition.results.end(), 0);
    Numbers values(condition.nodes.size());
    condition.evaluate(inputs, values);
    Numbers gaps(values.size());
    for (std::size_t k = 0; k < gaps.size(); ++k) {
        const Operation operation = condition.nodes[k].operation;
        const std::uint32_t a = condition.nodes[k].operands[0];
        const std::uint32_t b = condition.nodes[k].operands[1];
        gaps[k] = values[k] != 0 ? -1 : 1;
        if (operation == Operation::less || operation == Operation::less_equal)
            gaps[k] = values[a] - values[b];
        if (operation == Operation::both) gaps[k] = std::max(gaps[a], gaps[b]);
        if (operation == Operation::either) gaps[k] = std::min(gaps[a], gaps[b]);
    }
    return values[root] != 0 ? std::min(gaps[root], 0.0) : std::max(gaps[root], 1e-300);
}

// Any other condition would give a search no gap to close.
void refuse_without_slope(const Expression& constraint, const std::string& place) {
    using expression::Operation;
    std::vector<bool> wanted(constraint.nodes.size());
    wanted[constraint.results[0]] = true;
    for (std::uint32_t k = constraint.results[0] + 1; k-- > 0;) {
        const expression::Node& node = constraint.nodes[k];
        if (!wanted[k] || node.operation == Operation::less ||
            node.operation == Operation::less_equal)
            continue;
        if (node.operation != Operation::both && node.operation != Operation::either) {
            throw InputError(place,
                             "a constraint compares with <, <=, > or >=, and joins those with "
                             "\"and\" and \"or\". For an equality, write abs(a - b) <= tolerance.");
        }
        wanted[node.operands[0]] = wanted[node.operands[1]] = true;
    }
}

// Gaps in different units would hide each other if they were joined.
void add_conditions(const Expression& constraint, std::vector<Expression>& conditions) {
    std::vector<bool> wanted(constraint.nodes.size());
    wanted[constraint.results[0]] = true;
    for (std::uint32_t k = constraint.results[0] + 1; k-- > 0;) {
        if (!wanted[k]) continue;
        const expression::Node& node = constraint.nodes[k];
        if (node.operation == expression::Operation::both) {
            wanted[node.operands[0]] = wanted[node.operands[1]] = true;
        } else {
            conditions.push_back({constraint.nodes, {k}});
        }
    }
}

}  // namespace

// The slots are the parameters, the misfit, and each channel's statistics.
Goals::Goals(const FitDefinition& fit, const std::vector<Channel>& channels) : fit_(fit) {
    std::uint32_t slot = 0;
    for (const Parameter& parameter : fit.parameters)
        variables_.push_back({parameter.name, slot++});
    if (fit.data) variables_.push_back({"misfit", slot});
    const std::uint32_t first_statistic = ++slot;
    for (const Channel& channel : channels) {
        for (const char* statistic : statistic_names)
            variables_.push_back({fmt::format("{}.{}", channel.name, statistic), slot++});
    }

    objective_ =
        fit.objective ? fit.objective->parse(variables_) : expression::parse("misfit", variables_);
    if (objective_.is_vector() || objective_.is_condition())
        throw InputError(fit.objective->place, "what is minimised must be one number.");
    for (std::size_t index = 0; index < fit.constraints.size(); ++index) {
        const Formula& formula = fit.constraints[index];
        const Expression constraint = formula.parse(variables_);
        if (!constraint.is_condition()) {
            throw InputError(
                formula.place,
                "a constraint must compare parameters or probes, as in \"tip_z.min >= -0.02\".");
        }
        refuse_without_slope(constraint, formula.place);
        add_conditions(constraint, conditions_);
        owners_.resize(conditions_.size(), index);
    }

    for (std::uint32_t k = first_statistic; k < slot; ++k) {
        const std::size_t channel = (k - first_statistic) / statistic_names.size();
        const bool used =
            objective_.uses(k) ||
            std::ranges::any_of(conditions_, [&](const Expression& one) { return one.uses(k); });
        if (used && (channels_.empty() || channels_.back() != channel))
            channels_.push_back(channel);
    }
}

Outcome Goals::judge(const Numbers& values, double misfit, const Recording& recording) const {
    Numbers inputs = values;
    inputs.push_back(misfit);
    inputs.resize(inputs.size() + recording.channels.size() * statistic_names.size());
    for (const std::size_t channel : channels_) {
        recording.check_whole(channel, fit_.from, fit_.to);
        std::ranges::copy(
            statistics_of(recording.times, recording.channels[channel].values, fit_.from),
            inputs.data() + values.size() + 1 + channel * statistic_names.size());
    }
    Outcome outcome{objective_.evaluate(inputs)};
    if (!std::isfinite(outcome.objective))
        throw VariantError(fmt::format("The objective is {}.", outcome.objective));
    for (std::size_t k = 0; k < conditions_.size(); ++k) {
        if (!std::isfinite(outcome.gaps.emplace_back(gap_of(conditions_[k], inputs))))
            throw VariantError(
                fmt::format("A side of {:?} is not finite.", fit_.constraints[owners_[k]].text));
    }
    return outcome;
}

}  // namespace springtide::fitting
