#include "cli/sweep_table.hpp"

#include <fmt/core.h>

#include <set>

#include "cli/interruption.hpp"
#include "engine/io/fields.hpp"
#include "engine/io/markup.hpp"
#include "engine/io/text_file.hpp"
#include "engine/model/errors.hpp"
#include "solvers/scoring/channels.hpp"
#include "solvers/variants/ensemble.hpp"

namespace springtide::cli {

SweepTable::SweepTable(const SweepPlan& sweep, const Options& options)
    : sweep_(sweep), output_(options.output), rows_(sweep.size()) {
    if (output_.empty())
        output_ = std::filesystem::path(options.input).filename().replace_extension(".h5");
    table_ = std::filesystem::path(output_).replace_extension().concat("_sweep.csv");
}

std::filesystem::path SweepTable::path_of(std::size_t variant) const {
    const std::size_t digits = std::max<std::size_t>(3, std::to_string(sweep_.size() - 1).size());
    return std::filesystem::path(output_).replace_extension().concat(
        fmt::format("_{:0{}}{}", variant, digits, output_.extension().string()));
}

void SweepTable::check_outputs(Options options, bool resume) const {
    const bool may_exist = std::exchange(options.overwrite, true) || resume;
    check_output(output_, options);
    for (std::size_t k = 0; k <= sweep_.size(); ++k) {
        const std::filesystem::path path = k < sweep_.size() ? path_of(k) : table_;
        check_output(path, options);
        if (may_exist || !std::filesystem::exists(path)) continue;
        throw InputError(path.string(),
                         "it already exists. Add --resume to continue the sweep or "
                         "--overwrite to replace it, or name another output.");
    }
}

void SweepTable::note(std::size_t variant, const RunResult& result, const Model& model,
                      const Status& status) {
    Row& row = rows_[variant];
    row = {result.outcome,         result.failure,     status.time, status.steps,
           model.particles.size(), status.lost(model), {}};
    if (result.outcome == "failed" || model.scene.probes.empty()) return;
    const std::string path = path_of(variant).string();
    for (const Channel& channel : probe_channels(summarise_run(path), path)) {
        if (!channel.is_magnitude() && !channel.values.empty() &&
            std::isfinite(channel.values.back()))
            row.probes[channel.name] = channel.values.back();
    }
}

std::string SweepTable::csv() const {
    std::set<std::string> probes;
    for (const Row& row : rows_) {
        for (const auto& probe : row.probes) probes.insert(probe.first);
    }
    std::string text = "file";
    const auto add = [&](const std::string& field) {
        text.append(1, ',').append(csv_field(field));
    };
    std::ranges::for_each(sweep_.keys(), add);
    text += ",status,time,steps,lost";
    std::ranges::for_each(probes, add);
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        const Row& row = rows_[k];
        text.append(1, '\n').append(csv_field(path_of(k).filename().string()));
        std::ranges::for_each(sweep_.values_of(k), add);
        text += fmt::format(",{},{},{},{}", row.status, row.time, row.steps, row.lost);
        for (const std::string& probe : probes)
            add(row.probes.contains(probe) ? fmt::format("{}", row.probes.at(probe)) : "");
    }
    return text.append(1, '\n');
}

Json SweepTable::json_of(std::size_t variant) const {
    const Row& row = rows_[variant];
    Json json{{"output", path_of(variant).string()},
              {"status", row.status},
              {"particles", row.particles},
              {"steps", row.steps},
              {"time", row.time},
              {"lost", row.lost},
              {"probes", row.probes}};
    const std::vector<std::string> values = sweep_.values_of(variant);
    for (std::size_t k = 0; k < values.size(); ++k) {
        const std::optional<double> number = parse_number(values[k]);
        json["values"][sweep_.keys()[k]] = number ? Json(*number) : Json(values[k]);
    }
    if (!row.failure.empty()) json["error"] = row.failure;
    return json;
}

void SweepTable::finish(const std::vector<std::exception_ptr>& failures, double seconds,
                        Report& report) {
    constexpr std::size_t most_told = 5;
    std::size_t refused = 0;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        try {
            if (failures[k]) std::rethrow_exception(failures[k]);
        } catch (const std::exception& error) {
            if (dynamic_cast<const Abandoned*>(&error) != nullptr) continue;
            refused += std::size_t(dynamic_cast<const InputError*>(&error) != nullptr);
            rows_[k].status = "failed";
            rows_[k].failure = error.what();
        }
    }
    if (refused == rows_.size()) std::rethrow_exception(failures[0]);
    write_text_file(table_, csv());

    std::size_t failed = 0;
    std::size_t finished = 0;
    Row all;
    Json variants = Json::array();
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        const Row& row = rows_[k];
        finished += std::size_t(row.status == "finished");
        if (row.status == "failed" && failed++ < most_told)
            say(fmt::format("{} failed: {}", path_of(k).string(), row.failure));
        all.particles += row.particles;
        all.steps += row.steps;
        all.lost += row.lost;
        all.time = std::max(all.time, row.time);
        variants.push_back(json_of(k));
    }
    const bool unfinished = finished + failed < rows_.size();
    say(fmt::format("{} of {} variants finished{}, in {:.1f} s. {} lists them.{}",
                    with_commas(finished), with_commas(rows_.size()),
                    failed > 0 ? fmt::format(" and {} failed", with_commas(failed)) : "", seconds,
                    table_.string(), unfinished ? " With --resume the rest go on." : ""));
    report.exit_status = int(failed > 0 || (unfinished && interrupted));
    const char* const status = unfinished ? "interrupted" : "finished";
    report.json.update(Json{{"status", failed > 0 ? "failed" : status},
                            {"output", table_.string()},
                            {"particles", all.particles},
                            {"steps", all.steps},
                            {"time", all.time},
                            {"lost", all.lost},
                            {"seconds", {{"total", seconds}}},
                            {"variants", std::move(variants)}});
}

}  // namespace springtide::cli
