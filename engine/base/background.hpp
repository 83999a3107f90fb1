#pragma once

#include <deque>
#include <functional>
#include <future>
#include <utility>

namespace springtide {

// Runs jobs in order, off the caller's thread. At most two are unfinished at once: one running and
// one waiting. A job's exception comes out of a later call, and the jobs after it are not run.
class BackgroundJobs {
  public:
    BackgroundJobs() = default;
    BackgroundJobs(const BackgroundJobs&) = delete;
    BackgroundJobs& operator=(const BackgroundJobs&) = delete;
    ~BackgroundJobs() {
        if (!jobs_.empty()) jobs_.back().wait();
    }

    void wait_for_room() { wait_until(1); }
    void finish() {
        if (!jobs_.empty()) jobs_.back().wait();
        wait_until(0);
    }

    // Lets a failure out, without waiting.
    void check() {
        while (!jobs_.empty() &&
               jobs_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready)
            wait_until(jobs_.size() - 1);
    }

    void add(std::function<void()> job) {
        wait_for_room();
        auto run = [job = std::move(job), before = jobs_.empty() ? Job() : jobs_.back()]() mutable {
            // Both are let go here, since the future keeps this closure alive.
            const auto now = std::exchange(job, nullptr);
            if (before.valid()) std::exchange(before, {}).get();
            now();
        };
        jobs_.push_back(std::async(std::launch::async, std::move(run)).share());
    }

  private:
    using Job = std::shared_future<void>;

    void wait_until(std::size_t unfinished) {
        for (; jobs_.size() > unfinished; jobs_.pop_front()) jobs_.front().get();
    }

    std::deque<Job> jobs_;
};

}  // namespace springtide
