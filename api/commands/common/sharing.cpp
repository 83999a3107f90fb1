#include "api/commands/common/sharing.hpp"

#include <sched.h>
#include <sys/resource.h>

#include "engine/base/errors.hpp"

namespace springtide::commands {

void require_the_same(const Ranks& ranks, std::string_view what, const std::string& own) {
    if (ranks.broadcast(own) == own) return;
    throw InputError(
        fmt::format("Ranks 0 and {} were not given the same {}. The ranks of a job share one piece "
                    "of work. For each to do its own, set SPRINGTIDE_MPI=off.",
                    ranks.rank(), what));
}

void share_machine(const Ranks& ranks, SolverOptions& solver) {
    if (!ranks.several()) return;
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    const std::vector<cpu_set_t> cores = ranks.gather(own);
    const std::vector<bool> here = ranks.on_this_machine();
    int on_these_cores = 0;
    for (int rank = 0; rank < ranks.count(); ++rank) {
        if (!here[rank]) continue;
        solver.gpu_turn += int(rank < ranks.rank());
        on_these_cores += int(CPU_EQUAL(&cores[rank], &own));
    }
    solver.device_options.among_ranks = true;
    int& threads = solver.device_options.threads;
    if (threads == 0) threads = std::max(1, usable_threads() / on_these_cores);
}

std::vector<Json> gather_json(const Ranks& ranks, const Json& own) {
    // Unlike JSON's text, CBOR keeps every number and every byte of a text.
    std::string bytes;
    Json::to_cbor(own, bytes);
    std::vector<Json> all;
    for (const std::string& one : ranks.gather_texts(bytes)) all.push_back(Json::from_cbor(one));
    return all;
}

Options on_its_own(Options options) {
    options.ranks = &Ranks::alone();
    return options;
}

Json json_of(const SharedSolver& solver, const Ranks& ranks) {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    Json exchanges = Json::object();
    for (const char* kind : {"step", "particles", "ghosts", "walls", "solids"}) {
        const auto found = solver.traffic().find(kind);
        const Traffic own = found == solver.traffic().end() ? Traffic() : found->second;
        exchanges[kind] = {{"messages", ranks.most(own.messages)},
                           {"bytes", ranks.most(own.bytes)},
                           {"seconds", ranks.most(own.seconds)}};
    }
    return {{"axis", std::string(1, "xyz"[solver.slabs().axis()])},
            {"imbalance", solver.imbalance()},
            {"resizings", solver.resizings()},
            {"host_bytes", ranks.gather(1024 * usage.ru_maxrss)},
            {"exchanges", exchanges}};
}

}  // namespace springtide::commands
