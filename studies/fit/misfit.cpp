#include "studies/fit/misfit.hpp"

#include <fmt/format.h>

#include "studies/compare/measurements.hpp"
#include "studies/sweep/probe_history.hpp"

namespace springtide::fitting {
namespace {

// The standard deviation, so that neither units nor an offset count. Values that are all the same
// have only their size to go by.
double spread_of(const Numbers& values) {
    double mean = 0;
    for (const double value : values) mean += value / double(values.size());
    double variance = 0;
    for (const double value : values) variance += std::pow(value - mean, 2) / double(values.size());
    if (std::sqrt(variance) > 1e-9 * std::abs(mean)) return std::sqrt(variance);
    return mean == 0 ? 1 : std::abs(mean);
}

Numbers weights_of(const DataDefinition& data, const std::vector<Channel>& channels) {
    Numbers weights(channels.size(), 1);
    for (const DataDefinition::Weight& weight : data.weights) {
        const std::optional<std::size_t> channel = find_channel(channels, weight.channel);
        if (!channel) {
            throw InputError(weight.place,
                             fmt::format("the scene has no probe {:?}.{}", weight.channel,
                                         suggest_channel(channels, weight.channel)));
        }
        weights[*channel] = weight.value;
    }
    return weights;
}

// Its errors speak of the options of `compare`.
Measurements measurements_of(const DataDefinition& data, const std::vector<Channel>& channels) {
    try {
        return read_measurements(
            data.file.string(), channels,
            {data.by, std::nullopt, data.columns, data.scales, std::vector(channels.size(), true)});
    } catch (const InputError& error) {
        const bool options = std::string_view(error.what()).find("--") != std::string_view::npos;
        throw InputError(data.place,
                         fmt::format("{}{}", error.what(),
                                     options ? "\nIn [data], --by, --column and --scale are by = "
                                               "\"COLUMN\", columns = { COLUMN "
                                               "= \"PROBE\" } and scales = { COLUMN = FACTOR }."
                                             : ""));
    }
}

}  // namespace

void Recording::check_whole(std::size_t channel, double from, double to) const {
    for (std::size_t k = 0; k < times.size(); ++k) {
        if (times[k] >= from && times[k] <= to && !std::isfinite(channels[channel].values[k])) {
            throw VariantError(fmt::format("The probe {:?} has no value at t = {:g} s.",
                                           channels[channel].name, times[k]));
        }
    }
}

Misfit::Misfit(const FitDefinition& fit, const std::vector<Channel>& channels, double duration,
               std::vector<std::string>& warnings)
    : how_{fit.data->window, fit.from, fit.to}, displacement_(fit.data->displacement) {
    const Numbers weights = weights_of(*fit.data, channels);
    const Measurements table = measurements_of(*fit.data, channels);
    warnings.insert(warnings.end(), table.warnings.begin(), table.warnings.end());
    for (const std::string& heading : table.unmatched) {
        warnings.push_back(fmt::format("column {:?} matches no probe.{}", heading,
                                       guess_channel(channels, heading)));
    }
    const Trace whole_run{"", {0, duration}, {0, 0}};
    for (const MeasuredColumn& column : table.columns) {
        if (weights[column.channel] == 0) continue;
        Trace measured{"measured", table.places, column.values, true};
        const std::optional<Score> counted = score(whole_run, measured, how_);
        if (!counted) {
            throw InputError(
                fit.data->file.string(),
                fmt::format(
                    "column {:?} has no value from {:g} to {:g} s, which is what is fitted.",
                    column.heading, fit.from, std::min(fit.to, duration)));
        }
        columns_.push_back({column.channel, std::move(measured), spread_of(counted->measured.y),
                            weights[column.channel]});
        last_time_ = std::max(last_time_, counted->measured.x.back() + how_.window / 2);
    }
    if (columns_.empty()) throw InputError(fit.data->place, "every column has a weight of 0.");
    const auto too_late = [&](double time) {
        return time > duration * (1 + 1e-9) && time <= fit.to;
    };
    if (const auto late = std::ranges::count_if(table.places, too_late); late > 0) {
        warnings.push_back(
            fmt::format("{} of {} rows come after the scene's end at {:g} s, and are left out.",
                        late, table.places.size(), duration));
    }
}

Score Misfit::score_of(const Column& column, const Recording& recording) const {
    recording.check_whole(column.channel, 0, last_time_);
    const Channel& channel = recording.channels[column.channel];
    const Trace simulated{"best fit", recording.times,
                          displacement_ ? channel.displacements : channel.values};
    std::optional<Score> scored = score(simulated, column.measured, how_);
    if (!scored) throw VariantError("The run ended before the first measurement.");
    return std::move(*scored);
}

double Misfit::of(const Recording& recording) const {
    double sum = 0;
    double weight = 0;
    for (const Column& column : columns_) {
        sum += column.weight * std::pow(score_of(column, recording).rms / column.spread, 2);
        weight += column.weight;
    }
    return sum / weight;
}

}  // namespace springtide::fitting
