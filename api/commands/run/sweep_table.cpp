#include "api/commands/run/sweep_table.hpp"

#include <fmt/format.h>

#include <set>

#include "api/commands/common/sharing.hpp"
#include "engine/base/errors.hpp"
#include "engine/io/text/fields.hpp"
#include "engine/io/text/markup.hpp"
#include "engine/io/text/text_file.hpp"
#include "studies/compare/channels.hpp"
#include "studies/sweep/ensemble.hpp"

namespace springtide::commands {

SweepTable::SweepTable(const SweepPlan& sweep, const Options& options)
    : console_(options.console), sweep_(sweep), output_(options.output), rows_(sweep.size()) {
    if (output_.empty())
        output_ = std::filesystem::path(options.input).filename().replace_extension(".h5");
    table_ = std::filesystem::path(output_).replace_extension().concat("_sweep.csv");
}

std::filesystem::path SweepTable::path_of(std::size_t variant) const {
    const std::size_t digits = std::max<std::size_t>(3, std::to_string(sweep_.size() - 1).size());
    return std::filesystem::path(output_).replace_extension().concat(
        fmt::format("_{:0{}}{}", variant, digits, output_.extension().string()));
}

void SweepTable::check_outputs(const Options& options, bool resume) const {
    check_resumable_output(output_, options, true);
    for (std::size_t k = 0; k < sweep_.size(); ++k)
        check_resumable_output(path_of(k), options, resume);
    check_resumable_output(table_, options, resume);
}

void SweepTable::note_earlier(std::size_t variant, const RunSummary& run, const RunLimits& limits) {
    const std::string& status = run.texts.at("status");
    const bool whole = status == "finished" && (run.time >= limits.until * (1 - 1e-9) ||
                                                std::uint64_t(run.steps) >= limits.steps);
    rows_[variant] = {whole ? "finished" : "interrupted",
                      "",
                      run.time,
                      std::uint64_t(run.steps),
                      run.particles,
                      std::size_t(run.lost),
                      {}};
    if (status != "failed") note_probes(variant, run);
}

void SweepTable::note(std::size_t variant, const RunResult& result, const Model& model,
                      const SolverStatus& status) {
    rows_[variant] = {
        result.outcome,         result.failure,     status.time, status.steps,
        model.particles.size(), status.lost(model), {},          result.output_seconds};
    if (result.outcome != "failed" && !model.scene.probes.empty())
        note_probes(variant, summarise_run(path_of(variant)));
}

void SweepTable::note_probes(std::size_t variant, const RunSummary& run) {
    if (run.probes.empty()) return;
    for (const Channel& channel : probe_channels(run, path_of(variant).string())) {
        if (!channel.is_magnitude() && !channel.values.empty() &&
            std::isfinite(channel.values.back()))
            rows_[variant].probes[channel.name] = channel.values.back();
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

void SweepTable::note_failure(std::size_t variant, const std::exception_ptr& failure) {
    try {
        if (failure) std::rethrow_exception(failure);
    } catch (const std::exception& error) {
        if (dynamic_cast<const Abandoned*>(&error) != nullptr) return;
        rows_[variant].refused = dynamic_cast<const InputError*>(&error) != nullptr;
        rows_[variant].status = "failed";
        rows_[variant].failure = error.what();
    }
}

void SweepTable::collect_rows(const Ranks& ranks) {
    Json own = Json::array();
    for (const std::size_t variant : ranks.dealt(rows_.size()))
        own.push_back({variant, nlohmann::json(rows_[variant])});
    for (const Json& rows : gather_json(ranks, own)) {
        for (const Json& row : rows) nlohmann::json(row[1]).get_to(rows_[row[0]]);
    }
}

void SweepTable::finish(double seconds, double setup, Report& report) {
    constexpr std::size_t most_told = 5;
    if (std::ranges::all_of(rows_, &Row::refused)) throw InputError(rows_[0].failure);
    write_text_file(table_, csv());

    std::size_t failed = 0;
    std::size_t finished = 0;
    Row all;
    Json variants = Json::array();
    for (std::size_t k = 0; k < rows_.size(); ++k) {
        const Row& row = rows_[k];
        finished += std::size_t(row.status == "finished");
        if (row.status == "failed" && failed++ < most_told) {
            const std::string message =
                fmt::format("{} failed: {}", path_of(k).string(), row.failure);
            console_.say(message);
            if (failed == 1) report.json["error"] = message;
        }
        all.output_seconds = std::max(all.output_seconds, row.output_seconds);
        all.particles += row.particles;
        all.steps += row.steps;
        all.lost += row.lost;
        all.time = std::max(all.time, row.time);
        variants.push_back(json_of(k));
    }
    const bool unfinished = finished + failed < rows_.size();
    console_.say(fmt::format("{} of {} variants finished{}, in {:.1f} s. {} lists them.{}",
                             with_commas(finished), with_commas(rows_.size()),
                             failed > 0 ? fmt::format(" and {} failed", with_commas(failed)) : "",
                             seconds, table_.string(),
                             unfinished ? " With --resume the rest go on." : ""));
    report.exit_status = int(failed > 0 || (unfinished && console_.stop_requested()));
    const char* const status = unfinished ? "interrupted" : "finished";
    report.json.update(Json{{"status", failed > 0 ? "failed" : status},
                            {"output", table_.string()},
                            {"particles", all.particles},
                            {"steps", all.steps},
                            {"time", all.time},
                            {"lost", all.lost},
                            {"seconds",
                             {{"setup", setup},
                              {"stepping", seconds - setup - all.output_seconds},
                              {"output", all.output_seconds},
                              {"total", seconds}}},
                            {"variants", std::move(variants)}});
}

}  // namespace springtide::commands
