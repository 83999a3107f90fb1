// The options of the commands that read runs and tables.
#pragma once

#include "api/commands/options/shared_options.hpp"
#include "engine/io/text/fields.hpp"
#include "studies/histogram/histogram.hpp"

namespace springtide::commands {

inline void add_histogram_options(CLI::App& command, Options& options) {
    HistogramOptions& histogram = options.histogram;
    command.add_option("file", options.input, "A table, such as CSV, or a run file")
        ->required()
        ->type_name("FILE");
    command
        .add_option("--by", histogram.by, "The column to bin by; in a run x, y, z, speed and so on")
        ->required()
        ->type_name("COLUMN");
    command.add_option("--weight", histogram.weight, "The column to sum (default: 1 for each row)")
        ->type_name("COLUMN");
    command.add_option("--bins", histogram.bins, "Default: 10")
        ->transform(whole_between(1, most_bins))
        ->type_name("N");
    add_numbers(command, "--range", 2, histogram.range,
                "Default: from the least value to the greatest")
        ->type_name("LO HI");
    command
        .add_option("--frame", histogram.frame,
                    "Of a run: its number, from the end if negative (default: -1)")
        ->type_name("N|all");
    command
        .add_option("--object", histogram.object, "Of a run: take this object's particles alone")
        ->type_name("NAME");
    add_solver_options(command, options.solver);
}

inline double share_of(const std::string& text) {
    const bool percent = text.ends_with('%');
    const double number =
        parse_number(trimmed(std::string_view(text).substr(0, text.size() - (percent ? 1 : 0))))
            .value_or(NAN);
    if (number >= 0 && std::isfinite(number)) return percent ? number / 100 : number;
    throw InputError(fmt::format("--limit {}", text), "it needs a share, such as 0.1 or 10%.");
}

inline void add_probe_options(CLI::App& command, Options& options) {
    command.add_option("run", options.input, "A run file")->required()->type_name("RUN.h5");
    add_repeated(command, "--probes", options.probes, "Only these, separated by commas")
        ->type_name("NAMES");
    command.add_flag("--overwrite", options.overwrite, "Replace an existing output");
}

inline void add_compare_options(CLI::App& command, Options& options) {
    CompareOptions& asked = options.compare;
    add_probe_options(command, options);
    command.add_option("data", asked.data, "A table of measurements")
        ->required()
        ->type_name("DATA.csv");
    command.add_option("--plot", options.output, "Draw a panel for each probe")
        ->type_name("OUT.svg");
    command.add_option("--smooth", asked.window, "Take a moving average of both, this wide")
        ->check(between(0, 1e12))
        ->type_name("SECONDS");
    add_numbers(command, "--range", 2, asked.range, "Score these times alone")->type_name("LO HI");
    command
        .add_option_function<std::string>(
            "--limit", [&](const std::string& text) { asked.limit = share_of(text); },
            "Exit with 1 if a relative L2 error is above this, such as 10%")
        ->type_name("SHARE");
    command.add_option("--rms-limit", asked.rms_limit, "The same for an RMS error, in SI units")
        ->check(between(0, 1e300))
        ->type_name("ERROR");
    command.add_option("--by", asked.by, "The column of times, or of a profile's coordinates")
        ->type_name("COLUMN");
    add_repeated(command, "--column", asked.columns, "Pair a column with a probe of another name")
        ->type_name("COLUMN=PROBE");
    add_repeated(command, "--scale", asked.scales, "Multiply a column, to bring it to SI units")
        ->type_name("COLUMN=FACTOR");
    CLI::Option* displacement =
        command.add_flag("--displacement", asked.displacement, "Subtract each probe's first value");

    add_choice<int>(command, "--along",
                    "The table is a profile: sample the particles along this axis",
                    {{"x", 0}, {"y", 1}, {"z", 2}}, [&](int axis) { asked.along = axis; });
    CLI::Option* along = command.get_option("--along")->excludes(displacement);
    along->needs(add_numbers(command, "--at", 3, asked.at, "Of a profile: a point on its line")
                     ->type_name("X Y Z")
                     ->needs(along));
    command
        .add_option("--frame", asked.frame, "Of a profile: from the end if negative (default: -1)")
        ->transform(whole_between(-1e9, 1e9))
        ->type_name("N")
        ->needs(along);
    command
        .add_option("--average", asked.average,
                    "Of a profile: over this many frames, up to --frame")
        ->transform(whole_between(1, 1e6))
        ->type_name("N")
        ->needs(along);
    command
        .add_option("--object", asked.object, "Of a profile: take this object's particles alone")
        ->type_name("NAME")
        ->needs(along);
}

}  // namespace springtide::commands
