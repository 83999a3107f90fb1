// springtide info: describe a run file.
#include <fmt/ranges.h>

#include "api/commands/common/command.hpp"
#include "engine/io/run/run_summary.hpp"

namespace springtide::commands {

Report info(const Options& options) {
    const RunSummary run = summarise_run(options.input);
    const auto& texts = run.texts;
    Report report;
    const auto line = [&](std::string_view label, const std::string& value) {
        report.text += fmt::format("{:<11}{}\n", label, value);
    };
    line("status", texts.at("status"));
    line("command", texts.at("command"));
    line("made by", fmt::format("Springtide {} on {} ({}), {}, {} precision",
                                texts.at("springtide_version"), texts.at("backend"),
                                texts.at("device"), texts.at("accumulate"), texts.at("precision")));
    line("frames", fmt::format("{}, up to t = {:g} s; {} steps", run.frames, run.time,
                               with_commas(std::uint64_t(run.steps))));
    line("particles", fmt::format("{}; {} lost", with_commas(run.particles),
                                  with_commas(std::uint64_t(run.lost))));
    line("objects", fmt::format("{}", fmt::join(run.objects, ", ")));
    if (!run.walls.empty()) line("walls", fmt::format("{}", fmt::join(run.walls, ", ")));
    if (const auto& packing = run.packing) {
        line("volume",
             fmt::format("off by {:+.2f}% at the end, and {:+.2f}% at worst",
                         100 * packing->last_volume_error, 100 * packing->worst_volume_error));
        line("density",
             fmt::format("compressed by up to {:.2f}%", 100 * packing->greatest_compression));
        line("sound", packing->last_sound_speed > packing->first_sound_speed
                          ? fmt::format("{:.4g} m/s, raised from {:.4g}", packing->last_sound_speed,
                                        packing->first_sound_speed)
                          : fmt::format("{:.4g} m/s", packing->last_sound_speed));
    }

    Json probes = Json::array();
    for (const ProbeSummary& probe : run.probes) {
        line("probe",
             fmt::format("{}: {}, {} samples, {}{:.4g} to {:.4g} {}", probe.name, probe.kind,
                         with_commas(probe.samples), probe.components > 1 ? "magnitude " : "",
                         probe.least, probe.most, probe.units));
        probes.push_back({{"name", probe.name},
                          {"kind", probe.kind},
                          {"units", probe.units},
                          {"samples", probe.samples},
                          {"min", probe.least},
                          {"max", probe.most}});
    }
    report.json = texts;
    report.json.update(Json{{"format_version", run.format_version},
                            {"frames", run.frames},
                            {"time", run.time},
                            {"steps", run.steps},
                            {"particles", run.particles},
                            {"lost", run.lost},
                            {"objects", run.objects},
                            {"walls", run.walls},
                            {"probes", probes}});
    if (const auto& packing = run.packing) {
        report.json.update(Json{{"volume_error", packing->last_volume_error},
                                {"worst_volume_error", packing->worst_volume_error},
                                {"greatest_compression", packing->greatest_compression},
                                {"sound_speed", packing->last_sound_speed}});
    }
    return report;
}

}  // namespace springtide::commands
