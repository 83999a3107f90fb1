// springtide view: watch a scene live, replay a run, or lay out a graph.
#include "cli/view.hpp"

#include <fmt/format.h>

#include "cli/interruption.hpp"
#include "engine/io/text_file.hpp"
#include "engine/model/errors.hpp"

namespace springtide::cli {

#ifdef SPRINGTIDE_WITH_VIEWER

namespace {

Json json_of_facts(const viewer::Facts& facts) {
    Json json = Json::object();
    for (const auto& [key, fact] : facts)
        std::visit([&entry = json[key]](const auto& value) { entry = value; }, fact);
    return json;
}

}  // namespace

Report view(const Options& options, const ViewOptions& own) {
    if (options.solver.reference)
        throw InputError("--backend reference",
                         "the reference draws no pictures; choose another back end.");
    if (options.input.empty() && !options.overrides.empty())
        throw InputError("--set " + options.overrides.front(), "name a file to set it in.");
    viewer::Request request = own.request;
    request.file = options.input;
    request.overrides = options.overrides;
    request.solver = options.solver;
    request.interrupted = &interrupted;
    request.say = say;
    if (!own.status.empty()) {
        check_extension(own.status, ".json");
        check_output(own.status, options);
        request.watch = [&, last = std::string()](const viewer::Facts& facts) mutable {
            const std::string text =
                json_of_facts(facts).dump(-1, ' ', false, Json::error_handler_t::replace);
            if (std::exchange(last, text) != text) write_text_file(own.status, text + "\n");
        };
    }
    // A run that is still being written holds a lock, and a reader's lock would refuse a new run.
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1);
    stop_on_signals();

    Report report;
    if (!own.benchmark) {
        report.json = json_of_facts(viewer::show(request));
        return report;
    }
    if (request.file.empty()) throw InputError("--benchmark", "name a file to play.");
    report.json = json_of_facts(viewer::benchmark(request, *own.benchmark));
    TextRows rows;
    for (const auto& [key, value] : report.json.items()) {
        rows.push_back(
            {key, value.is_string() ? value.get<std::string>() : four_digits(value.get<double>())});
    }
    report.text = text_table(rows);
    return report;
}

#else

Report view(const Options& /*options*/, const ViewOptions& /*own*/) {
    throw RunError(
        "This build has no viewer. Install GLFW and Dear ImGui and build with "
        "-DSPRINGTIDE_VIEWER=ON, or draw a run with `springtide render`.");
}

#endif

}  // namespace springtide::cli
