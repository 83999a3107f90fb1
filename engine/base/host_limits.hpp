// The memory and the cores that this process may use. A container or a cluster's job sets limits
// through its control groups. In each function, `root` is where to find proc/ and sys/.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <string>

namespace springtide {

// Calls visit(folder, whether it is of version 2) for this process's group and each one above it.
template <class Visit>
void for_each_control_group(const std::filesystem::path& root, const std::string& controller,
                            Visit visit) {
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const bool unified = line.starts_with("0::");
        const std::size_t path_start = line.find(':', line.find(':') + 1) + 1;
        std::string controllers = line.substr(0, path_start);
        std::ranges::replace(controllers, ',', ':');
        if (!unified && controllers.find(":" + controller + ":") == std::string::npos) continue;
        std::filesystem::path folder = root / "sys/fs/cgroup" / (unified ? "" : controller);
        for (const std::filesystem::path& part : std::filesystem::path(line.substr(path_start))) {
            folder /= part.relative_path();
            visit(folder, unified);
        }
    }
}

// In bytes. A control group kills a process that takes more.
inline std::size_t host_memory(const std::filesystem::path& root = "/") {
    std::size_t least = std::size_t(sysconf(_SC_PHYS_PAGES)) * std::size_t(sysconf(_SC_PAGE_SIZE));
    for_each_control_group(root, "memory", [&](const std::filesystem::path& folder, bool unified) {
        std::ifstream file(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
        if (std::size_t limit = 0; file >> limit) least = std::min(least, limit);
    });
    return least;
}

// So many threads, or as many as a quota of CPU time can keep running. With more, the group is
// stopped for part of every period.
inline int within_cpu_quota(int threads, const std::filesystem::path& root = "/") {
    for_each_control_group(root, "cpu", [&](const std::filesystem::path& folder, bool unified) {
        double quota = 0;
        double period = 0;
        if (unified) {
            std::ifstream(folder / "cpu.max") >> quota >> period;
        } else {
            std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
            std::ifstream(folder / "cpu.cfs_period_us") >> period;
        }
        if (quota > 0 && period > 0)
            threads = int(std::clamp<double>(std::round(quota / period), 1, threads));
    });
    return threads;
}

}  // namespace springtide
