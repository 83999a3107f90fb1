#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <vector>

namespace springtide {

// Calls work(from, to, results) side by side for runs of `chunk` indices, and joins the results in
// order, so that they do not depend on the threads.
template <class Result, class Work>
std::vector<Result> gather(std::size_t count, std::size_t chunk, Work work) {
    std::vector<std::vector<Result>> parts((count + chunk - 1) / chunk);
    tbb::parallel_for(std::size_t(0), parts.size(), [&](std::size_t k) {
        work(k * chunk, std::min(count, (k + 1) * chunk), parts[k]);
    });
    std::size_t total = 0;
    for (const std::vector<Result>& part : parts) total += part.size();
    std::vector<Result> results;
    results.reserve(total);
    for (std::vector<Result>& part : parts) {
        results.insert(results.end(), part.begin(), part.end());
        part = std::vector<Result>();
    }
    return results;
}

}  // namespace springtide
