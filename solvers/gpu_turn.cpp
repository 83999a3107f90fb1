#include "solvers/gpu_turn.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <thread>
#include <utility>

namespace springtide {

GpuTurn::GpuTurn(const Ranks& ranks, ComputeDevice& device) : device_(device) {
    const std::string own = device.info().gpu ? device.info().uuid : "";
    const std::vector<std::string> uuids = ranks.gather_texts(own);
    const auto first = std::ranges::find(uuids, own) - uuids.begin();
    const std::string name =
        fmt::format("springtide-turn-{:x}", ranks.gather(std::random_device()())[first]);
    std::filesystem::path path;
    if (!own.empty() && std::ranges::count(uuids, own) > 1) {
        path = std::filesystem::temp_directory_path() / name;
        file_.reset(std::fopen(path.c_str(), "ae"));
    }
    ranks.wait_for_all();
    if (std::error_code gone; file_) std::filesystem::remove(path, gone);
}

// A lock that waits would wake too late to keep the GPU busy.
void GpuTurn::take() {
    if (!file_ || std::exchange(held_, true)) return;
    while (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        std::this_thread::yield();
}

void GpuTurn::give_way() {
    if (!file_ || !std::exchange(held_, false)) return;
    const auto unlock = [](std::FILE* file) { flock(fileno(file), LOCK_UN); };
    const std::unique_ptr<std::FILE, decltype(unlock)> afterwards(file_.get());
    device_.finish();
}

}  // namespace springtide
