#include <vector>

#include "kernels/backends/table.hpp"

namespace springtide::kernels {

void* thread_scratch(std::size_t bytes) {
    struct alignas(64) Line {
        char bytes[64];
    };
    thread_local std::vector<Line> lines;
    if (lines.size() * sizeof(Line) < bytes) lines.resize(2 * (bytes / sizeof(Line) + 1));
    return lines.data();
}

}  // namespace springtide::kernels
