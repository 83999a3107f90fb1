// The memory that this process may fill.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace springtide {

// In bytes: the machine's, or less in a container or a cluster's job, whose control group kills a
// process that takes more. `root` is where to find proc/ and sys/.
inline std::size_t host_memory(const std::filesystem::path& root = "/") {
    std::size_t least = std::size_t(sysconf(_SC_PHYS_PAGES)) * std::size_t(sysconf(_SC_PAGE_SIZE));
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool unified = line.starts_with("0::");
        if (!unified && line.find(":memory:") == std::string::npos) continue;
        std::filesystem::path folder = root / (unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
        // The limit may be on any group above this one.
        const std::filesystem::path group(line.substr(line.find(':', line.find(':') + 1) + 1));
        for (const std::filesystem::path& part : group) {
            folder /= part.relative_path();
            std::ifstream file(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
            if (std::size_t limit = 0; file >> limit) least = std::min(least, limit);
        }
    }
    return least;
}

}  // namespace springtide
