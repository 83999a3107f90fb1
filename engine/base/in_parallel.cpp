#include "engine/base/in_parallel.hpp"

#include <sys/mman.h>
#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <memory>

namespace springtide {

void in_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work,
               std::size_t least) {
    if (count <= least) return work(0, count);
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count, least),
                      [&](const auto& range) { work(range.begin(), range.end()); });
}

void map_pages(void* memory, std::size_t bytes) {
    constexpr std::size_t page = 4096;
    constexpr std::size_t huge_page = 512 * page;
    // A smaller block has most likely been used before.
    if (bytes < 16 * huge_page) return;
    auto* const first = static_cast<char*>(std::align(huge_page, huge_page, memory, bytes));
    const std::size_t huge_pages = bytes / huge_page;
    madvise(first, huge_pages * huge_page, MADV_HUGEPAGE);  // If refused, small ones serve.
    const auto touch = [&](std::size_t begin, std::size_t end) {
        for (std::size_t at = begin * huge_page; at < end * huge_page; at += page) first[at] = 0;
    };
    in_ranges(huge_pages, touch, 1);
}

}  // namespace springtide
