// springtide histogram: count, sum and mean per bin, over a table or a run's particles.
#include "studies/histogram/histogram.hpp"
#include "api/objects/inside.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/commands/common/command.hpp"
#include "engine/base/errors.hpp"
#include "engine/io/csv/csv_file.hpp"
#include "engine/io/run/run_columns.hpp"
#include "engine/io/text/fields.hpp"

namespace springtide::commands {
namespace {

// The values, and the weights if there are any.
std::vector<std::vector<double>> read_columns(const Options& options) {
    const HistogramOptions& asked = options.histogram;
    std::vector<std::string> names{asked.by};
    if (asked.weight) names.push_back(*asked.weight);
    if (!is_hdf5_file(options.input)) {
        const CsvFile table(options.input);
        if (asked.frame || asked.object)
            throw InputError(asked.frame ? "--frame" : "--object",
                             "it is for a run file, and this is a table.");
        std::vector<std::size_t> columns(names.size());
        for (std::size_t k = 0; k < names.size(); ++k) columns[k] = table.column(names[k]);
        return table.read(columns).values;
    }
    RunSelection selection{.object = asked.object};
    if (asked.frame == "all") {
        selection.frame.reset();
    } else if (asked.frame) {
        const double frame = parse_number(*asked.frame).value_or(NAN);
        if (!(std::abs(frame) < 1e15 && frame == std::floor(frame)))
            throw InputError(fmt::format("--frame {}", *asked.frame),
                             "it needs a whole number, or \"all\".");
        selection.frame = long(frame);
    }
    RunColumns run = read_run_columns(options.input, names, selection);
    options.console.say(fmt::format("Reading {}.", run.frames));
    return std::move(run.values);
}

// Gives the number that were dropped.
std::size_t drop_incomplete_rows(std::vector<double>& values, std::vector<double>& weights) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (!std::isfinite(values[i]) || !std::isfinite(weights[i])) continue;
        values[kept] = values[i];
        weights[kept++] = weights[i];
    }
    const std::size_t dropped = values.size() - kept;
    values.resize(kept);
    weights.resize(kept);
    return dropped;
}

std::vector<double> edges_for(const Options& options, const std::vector<double>& values) {
    std::vector<double> range = options.histogram.range;
    if (range.empty()) {
        if (values.empty())
            throw InputError(options.input, "it has no rows with numbers in those columns.");
        const auto [least, most] = std::minmax_element(values.begin(), values.end());
        range = {*least, *most};
    } else if (range[0] >= range[1]) {
        throw InputError(fmt::format("--range {:g} {:g}", range[0], range[1]),
                         "the first must be below the second.");
    }
    std::vector<double> edges = even_edges(range[0], range[1], options.histogram.bins);
    const auto no_room = [](double low, double high) { return !(low < high); };
    if (std::adjacent_find(edges.begin(), edges.end(), no_room) != edges.end()) {
        throw InputError(options.input,
                         fmt::format("the range from {} to {} cannot be cut into {} bins.",
                                     range[0], range[1], options.histogram.bins));
    }
    return edges;
}

}  // namespace

Report histogram(const Options& options) {
    std::vector<std::vector<double>> columns = read_columns(options);
    if (columns.size() == 1) columns.emplace_back(columns[0].size(), 1.0);
    const std::size_t incomplete = drop_incomplete_rows(columns[0], columns[1]);
    if (incomplete > 0)
        options.console.say(fmt::format("warning: {} rows lack a number and are left out.",
                                        with_commas(incomplete)));
    const std::vector<double> edges = edges_for(options, columns[0]);

    const Engine engine = engine_of(api::open(options.solver));
    Report report;
    announce(options.console, engine, report);
    const Histogram found = make_histogram(engine, columns[0], columns[1], edges);

    const std::uint64_t tallest =
        std::max<std::uint64_t>(1, *std::max_element(found.counts.begin(), found.counts.end()));
    std::uint64_t outside = columns[0].size();
    Json means = Json::array();
    report.text =
        fmt::format("{:>14} {:>14} {:>14} {:>14} {:>14}\n", "from", "to", "count", "sum", "mean");
    for (std::size_t k = 0; k < found.counts.size(); ++k) {
        const std::uint64_t count = found.counts[k];
        const double mean = found.sums[k] / double(count);
        outside -= count;
        means.push_back(count > 0 ? Json(mean) : Json());
        report.text +=
            fmt::format("{:14.7g} {:14.7g} {:14} {:14.7g} {:>14}", edges[k], edges[k + 1], count,
                        found.sums[k], count > 0 ? fmt::format("{:.7g}", mean) : "-");
        if (count > 0) report.text.append(2, ' ').append((24 * count + tallest - 1) / tallest, '#');
        report.text.push_back('\n');
    }
    if (outside > 0)
        options.console.say(fmt::format("{} rows are outside the range.", with_commas(outside)));
    report.json.update(Json{{"accumulate", name_of(found.accumulate)},
                            {"edges", edges},
                            {"count", found.counts},
                            {"sum", found.sums},
                            {"mean", means},
                            {"outside", outside},
                            {"missing", incomplete}});
    return report;
}

}  // namespace springtide::commands
