// Shares the pieces of a job among oneTBB's threads.
#pragma once

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

namespace springtide {

// A step is a score of jobs, many of them shorter than it takes to wake a thread. So the threads
// wait a little for the next job before they go back to oneTBB. Each starts on the same part of
// every job, which its cache still holds from the last, and then helps with the others' parts.
class ThreadPool {
  public:
    using Job = std::function<void(std::size_t piece)>;

    static constexpr std::chrono::microseconds usual_idle{200};

    explicit ThreadPool(int threads, std::chrono::microseconds longest_idle = usual_idle);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool() noexcept;

    // Runs every piece, and then throws what one of them threw, if any did. Callers take turns.
    void run(std::size_t pieces, const Job& job);

  private:
    struct alignas(64) Part {
        std::atomic<std::int64_t> left{0};  // pieces that no thread has taken
        std::size_t end = 0;
    };

    void take_pieces(std::size_t own_part);
    void work();

    std::chrono::microseconds longest_idle_;
    std::optional<tbb::global_control> more_threads_;
    tbb::task_arena arena_;
    tbb::task_group workers_;
    std::vector<Part> parts_;
    std::mutex one_caller_;

    const Job* job_ = nullptr;
    std::exception_ptr failure_;
    std::atomic<bool> failed_{false};
    std::atomic<std::size_t> unfinished_{0};  // pieces
    std::atomic<std::uint64_t> jobs_{0};      // that have been given out
    std::atomic<std::size_t> working_{0};     // threads, and those called for
    std::atomic<bool> dismissed_{false};
};

}  // namespace springtide
