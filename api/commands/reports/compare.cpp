// springtide compare: score and plot a run against measurements.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "api/commands/common/command.hpp"
#include "engine/base/errors.hpp"
#include "engine/io/csv/units.hpp"
#include "engine/io/run/run_columns.hpp"
#include "engine/io/text/text_file.hpp"
#include "studies/compare/measurements.hpp"
#include "studies/compare/plot.hpp"
#include "studies/compare/profile.hpp"
#include "studies/compare/score.hpp"

namespace springtide::commands {
namespace {

struct Result {
    const Channel& channel;
    std::string column;
    std::string label;  // the channel's name, and the column's if that says more
    Score score;
};

// Such as "from 0 to 6 s".
std::string extent_of(const Trace& trace, const char* units) {
    double least = NAN;
    double most = NAN;
    for (std::size_t k = 0; k < trace.x.size(); ++k) {
        if (!std::isfinite(trace.y[k])) continue;
        least = std::fmin(least, trace.x[k]);
        most = std::fmax(most, trace.x[k]);
    }
    return std::isnan(least) ? "nowhere" : fmt::format("from {:g} to {:g} {}", least, most, units);
}

class Comparer {
  public:
    explicit Comparer(const Options& options)
        : options_(options),
          asked_(options.compare),
          run_(summarise_run(options.input)),
          channels_(asked_.along ? particle_channels() : probe_channels(run_, options.input)),
          chosen_(choose_channels(channels_, options.probes)),
          data_(read_measurements(asked_.data, channels_,
                                  {asked_.by, asked_.along ? std::optional(axis()) : std::nullopt,
                                   asked_.columns, asked_.scales, chosen_})) {
        if (asked_.along == 1 && run_.dimensions == 2)
            throw InputError("--along y", "a 2-D run lies in the x-z plane. Use x or z.");
        if (run_.texts.at("status") != "finished")
            options_.console.say(
                fmt::format("warning: the run's status is {}.", run_.texts.at("status")));
        for (const std::string& warning : data_.warnings)
            options_.console.say(fmt::format("warning: {}", warning));
    }

    // A column with nothing to score is an error if a limit or the user's choice rests on it.
    std::vector<Result> results() {
        ScoreOptions how{asked_.window};
        if (!asked_.range.empty()) how = {asked_.window, asked_.range[0], asked_.range[1]};
        std::vector<Result> found;
        std::vector<std::string> faults;
        for (const MeasuredColumn& column : data_.columns) {
            const Channel& channel = channels_[column.channel];
            Trace measured{"measured", data_.places, column.values};
            const std::string extent = extent_of(measured, units());
            const Trace simulated =
                asked_.along ? profile_of(channel, measured)
                             : Trace{"simulated", run_.probe_times,
                                     asked_.displacement ? channel.displacements : channel.values};
            if (std::optional<Score> scored = score(simulated, measured, how)) {
                const bool same =
                    find_channel(channels_, split_heading(column.heading).name) == column.channel ||
                    find_channel(channels_, column.heading) == column.channel;
                found.push_back(
                    {channel, column.heading,
                     same ? channel.name : fmt::format("{} ({})", channel.name, column.heading),
                     std::move(*scored)});
            } else {
                faults.push_back(fmt::format(
                    "column {:?} has no overlap with the run{}: it has values {}, and the run {}.",
                    column.heading, asked_.range.empty() ? "" : " within --range", extent,
                    extent_of(simulated, units())));
            }
        }
        if (!faults.empty() &&
            (found.empty() || asked_.limit || asked_.rms_limit || !options_.probes.empty()))
            throw InputError(asked_.data, faults[0]);
        for (const std::string& fault : faults)
            options_.console.say(fmt::format("warning: {}", fault));
        return found;
    }

    void tell_unmatched(Report& report) const {
        std::vector<Channel> spare;
        std::vector<std::string> names;
        for (std::size_t k = 0; k < channels_.size(); ++k) {
            const auto uses_it = [&](const MeasuredColumn& column) { return column.channel == k; };
            if (!chosen_[k] || std::any_of(data_.columns.begin(), data_.columns.end(), uses_it))
                continue;
            spare.push_back(channels_[k]);
            const auto uses_probe = [&](const MeasuredColumn& column) {
                return channels_[column.channel].probe == channels_[k].probe;
            };
            if (!options_.probes.empty() &&
                std::none_of(data_.columns.begin(), data_.columns.end(), uses_probe))
                throw InputError(asked_.data,
                                 fmt::format("no column matches {:?}, which --probes asks for.",
                                             channels_[k].probe));
            if (!asked_.along && !channels_[k].is_magnitude()) names.push_back(channels_[k].name);
        }
        for (const std::string& heading : data_.unmatched) {
            if (options_.probes.empty())
                options_.console.say(
                    fmt::format("Column {:?} matches nothing in the run.{}", heading,
                                guess_channel(spare, split_heading(heading).name)));
        }
        if (!names.empty())
            options_.console.say(fmt::format("No column matches {}.", fmt::join(names, ", ")));
        report.json["unmatched_columns"] = data_.unmatched;
        report.json["unmatched_probes"] = names;
    }

    [[nodiscard]] std::string x_label() const {
        return asked_.along ? fmt::format("{} (m)", axis()) : "time (s)";
    }

    [[nodiscard]] std::string caption() const {
        const auto name = [](const std::string& path) {
            return std::filesystem::path(path).filename().string();
        };
        return fmt::format("{} ({} particles{}) against {}{}.", name(options_.input),
                           with_commas(run_.particles), frame_, name(asked_.data),
                           asked_.window > 0
                               ? fmt::format(", both averaged over {:g} {}", asked_.window, units())
                               : "");
    }

    [[nodiscard]] const std::string& by() const { return data_.by; }
    [[nodiscard]] const char* units() const { return asked_.along ? "m" : "s"; }

  private:
    [[nodiscard]] char axis() const { return "xyz"[asked_.along.value_or(0)]; }

    // At each measured place, and evenly between for the plot and the average. Measurements with
    // no particles near them become missing ones.
    Trace profile_of(const Channel& channel, Trace& measured) {
        const auto read = [&](long frame) {
            return read_run_columns(options_.input, {"x", "y", "z", channel.name},
                                    {frame, asked_.object});
        };
        RunColumns particles = read(asked_.frame);
        frame_ = fmt::format(", {}", particles.frames);
        if (asked_.average > 1)
            frame_ += fmt::format(", with the {} before it", asked_.average - 1);
        const long last = asked_.frame + (asked_.frame < 0 ? long(run_.frames) : 0);
        if (asked_.average > last + 1)
            throw InputError("--average", fmt::format("there are only {} frames up to frame {}.",
                                                      last + 1, last));
        for (long back = 1; back < asked_.average; ++back) {
            const RunColumns earlier = read(asked_.frame - back);
            for (std::size_t k = 0; k < earlier.values.size(); ++k)
                particles.values[k].insert(particles.values[k].end(), earlier.values[k].begin(),
                                           earlier.values[k].end());
        }
        const Profile profile(
            particles.values,
            {asked_.along.value_or(0), {asked_.at[0], asked_.at[1], asked_.at[2]}}, run_.spacing,
            run_.dimensions);
        Trace trace{"simulated", measured.x, {}};
        const std::vector<double>& places = particles.values[asked_.along.value_or(0)];
        if (const auto ends = std::minmax_element(places.begin(), places.end()); !places.empty()) {
            constexpr int intervals = 1000;
            for (int k = 0; k <= intervals; ++k)
                trace.x.push_back(std::lerp(*ends.first, *ends.second, double(k) / intervals));
        }
        for (const double place : trace.x) trace.y.push_back(profile.at(place));
        std::size_t dry = 0;
        for (std::size_t k = 0; k < measured.x.size(); ++k) {
            if (!std::isnan(trace.y[k]) || std::isnan(measured.x[k] + measured.y[k])) continue;
            measured.y[k] = NAN;
            ++dry;
        }
        if (dry > 0)
            options_.console.say(fmt::format(
                "warning: no particles are near {} of the places for {}, which are left out.", dry,
                channel.name));
        return trace;
    }

    const Options& options_;
    const CompareOptions& asked_;
    RunSummary run_;
    std::vector<Channel> channels_;
    std::vector<bool> chosen_;
    Measurements data_;
    std::string frame_;  // of a profile, in words
};

void tabulate(const std::vector<Result>& results, const CompareOptions& asked, Report& report) {
    const bool judged = asked.limit || asked.rms_limit;
    TextRows rows{
        {"probe", "units", "RMS error", "relative L2", "largest error", "bias", "samples"}};
    if (judged) rows[0].emplace_back("limit");
    for (const Result& result : results) {
        const Score& score = result.score;
        const bool holds = score.relative <= asked.limit.value_or(INFINITY) &&
                           score.rms <= asked.rms_limit.value_or(INFINITY);
        if (judged && !holds) report.exit_status = 1;
        rows.push_back({result.label, result.channel.units, four_digits(score.rms),
                        in_percent(score.relative), four_digits(score.largest),
                        four_digits(score.bias), with_commas(score.measured.x.size())});
        Json entry{{"name", result.channel.name},        {"column", result.column},
                   {"units", result.channel.units},      {"rms", score.rms},
                   {"relative_l2", score.relative},      {"max_error", score.largest},
                   {"max_error_at", score.largest_at},   {"bias", score.bias},
                   {"samples", score.measured.x.size()}, {"from", score.measured.x.front()},
                   {"to", score.measured.x.back()}};
        if (judged) {
            rows.back().emplace_back(holds ? "ok" : "FAIL");
            entry["passed"] = holds;
        }
        report.json["probes"].push_back(entry);
    }
    if (judged) report.json["passed"] = report.exit_status == 0;
    report.text = text_table(rows);
}

Panel panel_of(const Result& result, const std::string& x_label) {
    const Score& score = result.score;
    const Channel& channel = result.channel;
    return {result.label,
            fmt::format("RMS error {} {}, relative L2 {}", four_digits(score.rms), channel.units,
                        in_percent(score.relative)),
            {x_label,
             fmt::format("{} ({})", channel.name, channel.units),
             {score.simulated, score.measured},
             ""}};
}

}  // namespace

Report compare(const Options& options) {
    const CompareOptions& asked = options.compare;
    if (!asked.range.empty() && asked.range[0] >= asked.range[1]) {
        throw InputError(fmt::format("--range {:g} {:g}", asked.range[0], asked.range[1]),
                         "the first must be below the second.");
    }
    if (!is_hdf5_file(options.input) && is_hdf5_file(asked.data))
        throw InputError(options.input, "the run comes first, and then the table.");
    if (is_hdf5_file(asked.data))
        throw InputError(asked.data,
                         "this is not a table. `springtide export` makes one of a run.");
    if (!options.output.empty()) {
        check_output(options.output, options);
        check_extension(options.output, ".svg");
    }
    Comparer comparer(options);
    Report report;
    report.json["by"] = comparer.by();
    comparer.tell_unmatched(report);
    const std::vector<Result> results = comparer.results();
    tabulate(results, asked, report);
    options.console.say(comparer.caption());
    options.console.say(fmt::format("Scored by column {:?}, {}.", comparer.by(),
                                    extent_of(results[0].score.measured, comparer.units())));
    if (!options.output.empty()) {
        std::vector<Panel> panels;
        panels.reserve(results.size());
        for (const Result& result : results) panels.push_back(panel_of(result, comparer.x_label()));
        write_text_file(options.output, plot_svg(panels, comparer.caption()));
        options.console.say(fmt::format("The plot is in {}.", options.output));
    }
    return report;
}

}  // namespace springtide::commands
