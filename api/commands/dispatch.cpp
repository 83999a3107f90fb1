#include "api/commands/dispatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <future>

#include "api/commands/common/sharing.hpp"
#include "api/commands/options/parser.hpp"
#include "api/commands/run/run.hpp"
#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/mpi.hpp"
#include "engine/io/file/file_roles.hpp"

namespace springtide::commands {
namespace {

// As a shell would read it back.
std::string quoted(const std::string& word) {
    const auto plain = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("-_./=+,:").find(char(c)) != std::string_view::npos;
    };
    if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
    std::string text(1, '\'');
    for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return text + "'";
}

// Only the program has a place for a job. A caller of the library may be using MPI itself.
Report report_of(const std::vector<std::string>& words, Options& options,
                 const viewer::Viewer& viewer, std::unique_ptr<Job>* job) {
    const auto failure = [&](const std::string& message, int exit_status) {
        options.console.say(message);
        return Report{"", {{"error", message}}, exit_status, true};
    };
    try {
        const bool shared = !words.empty() && (words[0] == "run" || words[0] == "fit");
        if (shared && job != nullptr) {
            *job = Job::join_if_launched();
            if (*job) options.ranks = job->get();
        }
        const Command command = parse_command_line(words, options, viewer);
        share_machine(*options.ranks, options.solver);
        Report report = command(options);
        if (shared) report.json["ranks"] = options.ranks->count();
        if (!report.cut_short) options.ranks->wait_for_all();
        return report;
    } catch (const InputError& error) {
        return failure(error.what(), 2);
    } catch (const std::bad_alloc&) {
        return failure("Out of memory. For a scene, use a larger spacing or a smaller domain.", 1);
    } catch (const std::exception& error) {
        return failure(error.what(), 1);
    }
}

void check_seconds(const char* name, std::optional<double> seconds) {
    if (seconds && !(*seconds >= 0 && *seconds <= 1e12))
        throw InputError(name, fmt::format("needs a number from 0 to 1e+12, not {}.", *seconds));
}

// Its text is what standard output is to get.
Report dispatch(const std::vector<std::string>& words, const api::Monitor& monitor,
                const viewer::Viewer& viewer, std::unique_ptr<Job>* job = nullptr) {
    const FileRoleWatch watch;
    const Console console(monitor);
    Options options(console);
    if (std::error_code ignored; job != nullptr)
        options.program = std::filesystem::read_symlink("/proc/self/exe", ignored);
    options.command_line = "springtide";
    for (const std::string& word : words) {
        options.command_line.append(1, ' ').append(quoted(word));
        // Known before parsing, so that a usage error is reported in JSON too.
        options.json |= word == "--json";
    }
    Report report = report_of(words, options, viewer, job);
    if (options.json)
        report.text = report.json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
    return report;
}

}  // namespace

int run_program(const std::vector<std::string>& words, const api::Monitor& monitor,
                const viewer::Viewer& viewer,
                const std::function<int(const api::CommandResult&)>& print) {
    std::unique_ptr<Job> job;
    const auto speaks = [&] { return !job || job->leads(); };
    api::Monitor of_leader = monitor;
    of_leader.message = [&](std::string_view message) {
        if (speaks()) monitor.message(message);
    };
    if (monitor.progress) {
        of_leader.progress = [&](double share, std::string_view line) {
            if (speaks()) monitor.progress(share, line);
        };
    }
    const Report report = dispatch(words, of_leader, viewer, &job);
    const int exit_status = speaks() ? print({report.exit_status, report.text}) : 0;
    if (job && report.cut_short) job->fail(report.exit_status, report.json.value("error", ""));
    if (job) job->leave();
    return exit_status;
}

}  // namespace springtide::commands

namespace springtide::api {
namespace {

// CUDA keeps a current GPU for each thread, and the caller's must stay as it is.
template <class Work>
auto on_own_thread(const Work& work) {
    return std::async(std::launch::async, work).get();
}

}  // namespace

CommandResult command(const std::vector<std::string>& words, const Monitor& monitor) {
    commands::Report report = on_own_thread([&] { return commands::dispatch(words, monitor, {}); });
    return {report.exit_status, std::move(report.text)};
}

Run run_scene(const Scene& scene, const std::filesystem::path& path, const RunOptions& options,
              const Monitor& monitor) {
    commands::check_seconds("until", options.until);
    commands::check_seconds("checkpoint_interval", options.checkpoint_interval);
    commands::check_seconds("wall_time", options.wall_time);
    if (options.resume && options.overwrite) throw InputError("resume", "it excludes overwrite.");
    if (path.empty()) throw InputError("the run file", "it needs a name.");

    const commands::Console console(monitor);
    commands::Options all(console);
    all.command_line = fmt::format("run_scene of {}", scene.name());
    all.input = scene.name();
    all.scene_text = scene.text();
    all.overrides = scene.overrides();
    all.output = path.string();
    all.solver = solver_options_of(options.device);
    all.until = options.until;
    all.steps = options.steps.value_or(all.steps);
    all.overwrite = options.overwrite;
    const commands::Report report = on_own_thread([&] {
        const FileRoleWatch watch;
        return commands::run(all, {options.resume, options.checkpoints, options.checkpoint_interval,
                                   options.wall_time, options.from.string()});
    });
    if (report.json.contains("error")) throw RunError(report.json["error"].get<std::string>());
    return Run(path);
}

}  // namespace springtide::api
