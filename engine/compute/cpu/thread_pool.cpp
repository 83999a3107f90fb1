#include "engine/compute/cpu/thread_pool.hpp"

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace springtide {
namespace {

// Gives whether `ready` came true within some microseconds.
template <class Ready>
bool spin_for(Ready ready) {
    for (int turn = 0; turn < 256; ++turn) {
        if (ready()) return true;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    std::this_thread::yield();  // The thread that is waited for may need this core.
    return false;
}

}  // namespace

ThreadPool::ThreadPool(int threads, std::chrono::microseconds longest_idle)
    : longest_idle_(longest_idle), arena_(threads), parts_(threads) {
    if (threads > tbb::info::default_concurrency())
        more_threads_.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

ThreadPool::~ThreadPool() noexcept {
    dismissed_ = true;
    if (jobs_ > 0) arena_.execute([this] { workers_.wait(); });
}

void ThreadPool::run(std::size_t pieces, const Job& job) {
    const std::lock_guard lock(one_caller_);
    job_ = &job;
    unfinished_ = pieces;
    const std::size_t threads = parts_.size();
    for (std::size_t k = 0, begin = 0; k < threads; begin = parts_[k++].end) {
        parts_[k].end = (pieces * (k + 1) + threads - 1) / threads;
        parts_[k].left.store(std::int64_t(parts_[k].end - begin), std::memory_order_release);
    }
    ++jobs_;

    // No job waits for a worker to come, so a busy machine slows it no more than it must.
    if (const std::size_t wanted = std::min(pieces, threads); working_ + 1 < wanted) {
        arena_.execute([&] {
            for (std::size_t k = working_ + 1; k < wanted; ++k) {
                ++working_;
                workers_.run([this] { work(); });
            }
        });
    }
    take_pieces(0);
    while (!spin_for([this] { return unfinished_ == 0; })) {
    }
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// A thread that is late for one job may take pieces of the next, so it reads the job only once it
// holds a piece.
void ThreadPool::take_pieces(std::size_t own_part) {
    std::size_t done = 0;
    for (std::size_t k = 0; k < parts_.size(); ++k) {
        Part& part = parts_[(own_part + k) % parts_.size()];
        while (part.left.load(std::memory_order_relaxed) > 0) {
            const std::int64_t left = part.left.fetch_sub(1);
            if (left <= 0) break;
            try {
                (*job_)(part.end - std::size_t(left));
            } catch (...) {
                if (!failed_.exchange(true)) failure_ = std::current_exception();
            }
            ++done;
        }
    }
    if (done > 0) unfinished_ -= done;
}

void ThreadPool::work() {
    using Time = std::chrono::steady_clock;
    const auto own_part = std::size_t(tbb::this_task_arena::current_thread_index());
    std::uint64_t seen = 0;
    for (auto busy = Time::now(); !dismissed_ && Time::now() - busy < longest_idle_;) {
        if (spin_for([&] { return jobs_ != seen; })) {
            seen = jobs_;
            take_pieces(own_part);
            busy = Time::now();
        } else if (unfinished_ > 0) {
            busy = Time::now();
        }
    }
    --working_;
}

}  // namespace springtide
