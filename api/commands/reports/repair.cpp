// springtide repair: make a run of version 0.1.0 safe to edit.
#include <fmt/format.h>

#include "api/commands/common/command.hpp"
#include "engine/io/run/run_repair.hpp"
#include "engine/io/run/run_summary.hpp"

namespace springtide::commands {

Report repair(const Options& options) {
    summarise_run(
        options.input);  // This refuses what is not a run, before a lock is made beside it.
    repair_run(RunClaim(options.input, true));
    options.console.say(fmt::format(
        "Each attribute of {} now has its own text, so any may be edited.", options.input));
    return {"", {{"output", options.input}}};
}

}  // namespace springtide::commands
