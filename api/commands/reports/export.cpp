// springtide export: write a run's probes as CSV.
#include <fmt/format.h>

#include "api/commands/common/command.hpp"
#include "engine/io/text/text_file.hpp"
#include "studies/compare/channels.hpp"

namespace springtide::commands {

Report export_probes(const Options& options) {
    const RunSummary run = summarise_run(options.input);
    const std::vector<Channel> all = probe_channels(run, options.input);
    const std::vector<bool> chosen = choose_channels(all, options.probes);
    std::filesystem::path path = options.output;
    if (path.empty())
        path = std::filesystem::path(options.input).filename().replace_extension(".csv");
    check_output(path, options);
    check_extension(path, ".csv");

    std::vector<Channel> channels;
    Json columns = Json::array({{{"name", "time"}, {"units", "s"}}});
    for (std::size_t k = 0; k < all.size(); ++k) {
        if (!chosen[k] || (all[k].is_magnitude() && options.probes.empty())) continue;
        channels.push_back(all[k]);
        columns.push_back({{"name", all[k].name}, {"units", all[k].units}});
    }
    write_text_file(path, channels_csv(run.probe_times, channels));
    options.console.say(fmt::format("The probes are in {}: {} rows of {} columns, in SI units.",
                                    path.string(), with_commas(run.probe_times.size()),
                                    columns.size()));
    return {"",
            {{"output", path.string()}, {"samples", run.probe_times.size()}, {"columns", columns}}};
}

}  // namespace springtide::commands
