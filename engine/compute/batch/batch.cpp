#include "engine/compute/batch/batch.hpp"

#include <algorithm>
#include <deque>

#include "engine/base/stopwatch.hpp"
#include "engine/compute/batch/fiber.hpp"
#include "engine/compute/batch/proxy_device.hpp"
#include "engine/compute/batch/share_out.hpp"

namespace springtide {
namespace {

struct Member {
    Member(BatchArena& shared, const std::exception_ptr& breakdown,
           std::function<void(ComputeDevice&)> job)
        : device(shared, queue,
                 [this, &breakdown] {
                     fiber.pause();
                     if (breakdown) std::rethrow_exception(breakdown);
                 }),
          fiber([this, job = std::move(job)] {
              try {
                  job(device);
              } catch (const std::exception&) {
                  failure = std::current_exception();
              }
          }) {}

    Queue queue;
    ProxyDevice device;
    std::exception_ptr failure;
    Fiber fiber;
};

// Between two batches of steps a job has about a microsecond's work, which no other thread could
// take over in time. Setting up, or reading a whole state, is worth sharing.
void resume_all(const std::vector<Member*>& members, std::size_t threads) {
    constexpr double worth_judging = 3e-4;  // s
    constexpr double worth_sharing = 2e-3;  // s
    const Stopwatch stopwatch;
    std::size_t done = 0;
    while (done < members.size()) {
        members[done++]->fiber.resume();
        if (done % 4 != 1) continue;
        const double seconds = stopwatch.seconds();
        if (seconds > worth_judging &&
            seconds / double(done) * double(members.size() - done) > worth_sharing)
            break;
    }
    share_among_threads(done, members.size(), threads,
                        [&](std::size_t k, std::size_t /*worker*/) { members[k]->fiber.resume(); });
}

// Jobs fall out of step, since their time steps differ. Those that are reading probes are served
// first, so that every round of steps has all of them in it.
std::vector<Member*> next_to_serve(const std::vector<Member*>& waiting) {
    std::vector<Member*> quick;
    std::ranges::copy_if(waiting, std::back_inserter(quick),
                         [](const Member* member) { return !member->queue.replays; });
    return quick.empty() ? waiting : quick;
}

}  // namespace

bool can_batch(ComputeDevice& device, Precision precision) {
    const auto* const rows = dynamic_cast<const RowDevice*>(&device);
    return rows != nullptr && rows->has_rows(precision);
}

std::vector<std::exception_ptr> Batch::run(std::size_t count, std::size_t bytes, const Job& job) {
    shared_.rows.enter_thread();
    shared_.reset(bytes);
    std::exception_ptr breakdown;
    std::deque<Member> members;
    std::vector<Member*> waiting;
    waiting.reserve(count);
    for (std::size_t k = 0; k < count; ++k) {
        waiting.push_back(&members.emplace_back(
            shared_, breakdown, [&job, k](ComputeDevice& device) { job(k, device); }));
    }

    std::vector<Queue*> queues;
    for (std::vector<Member*> served = waiting; !served.empty();) {
        resume_all(served, threads_);
        std::erase_if(waiting, [](const Member* member) { return member->fiber.ended(); });
        served = next_to_serve(waiting);
        queues.clear();
        for (Member* member : served) queues.push_back(&member->queue);
        try {
            if (!breakdown && !queues.empty()) merger_.run(queues);
        } catch (const std::exception&) {
            breakdown = std::current_exception();
        }
        for (Queue* queue : queues) queue->clear();
    }
    if (breakdown) std::rethrow_exception(breakdown);

    std::vector<std::exception_ptr> failures;
    failures.reserve(count);
    for (const Member& member : members) failures.push_back(member.failure);
    return failures;
}

}  // namespace springtide
