#pragma once

#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

namespace springtide {

// Calls work(item, worker) for each item in [first, end). The caller's thread is worker 0. The
// other workers are new threads and not a pool's, so `work` may block, and may use oneTBB. It must
// not throw.
template <class Work>
void share_among_threads(std::size_t first, std::size_t end, std::size_t workers, Work work) {
    std::atomic<std::size_t> next = first;
    const auto serve = [&](std::size_t worker) {
        for (std::size_t item = next++; item < end; item = next++) work(item, worker);
    };
    std::vector<std::jthread> others;
    try {
        for (std::size_t worker = 1; worker < workers && first + worker < end; ++worker)
            others.emplace_back(serve, worker);
    } catch (const std::system_error&) {
        serve(0);  // With the threads that could be had.
        return;
    }
    serve(0);
}

}  // namespace springtide
