#include "engine/io/file/file_roles.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <map>
#include <mutex>
#include <thread>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

// The inputs and then the outputs, by device and inode.
using FileRoles = std::array<std::map<std::pair<dev_t, ino_t>, std::filesystem::path>, 2>;

struct Watches {
    std::mutex mutex;
    std::map<std::thread::id, FileRoles> of_thread;  // that runs the command
};

Watches& watches() {
    static Watches all;
    return all;
}

void note_in(FileRoles& roles, const std::filesystem::path& path, bool output) {
    struct stat facts {};
    if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return;
    const std::pair key(facts.st_dev, facts.st_ino);
    roles[int(output)][key] = path;
    const auto& others = roles[int(!output)];
    const auto other = others.find(key);
    // The number of a file that has been deleted may have gone to another.
    std::error_code ignored;
    if (other == others.end() || !std::filesystem::equivalent(path, other->second, ignored)) return;
    throw InputError((output ? path : other->second).string(),
                     fmt::format("the output would replace the input {}. Name another file.",
                                 (output ? other->second : path).string()));
}

// A thread that runs no command itself may be a worker for any of them.
void note_role(const std::filesystem::path& path, bool output) {
    const std::scoped_lock lock(watches().mutex);
    const bool has_own = watches().of_thread.contains(std::this_thread::get_id());
    for (auto& [thread, roles] : watches().of_thread) {
        if (!has_own || thread == std::this_thread::get_id()) note_in(roles, path, output);
    }
}

}  // namespace

FileRoleWatch::FileRoleWatch() {
    const std::scoped_lock lock(watches().mutex);
    watches().of_thread.try_emplace(std::this_thread::get_id());
}

FileRoleWatch::~FileRoleWatch() {
    const std::scoped_lock lock(watches().mutex);
    watches().of_thread.erase(std::this_thread::get_id());
}

void note_input(const std::filesystem::path& path) { note_role(path, false); }

void note_output(const std::filesystem::path& path) { note_role(path, true); }

void copy_access(const std::filesystem::path& from, const std::filesystem::path& draft) {
    struct stat facts {};
    if (stat(from.c_str(), &facts) != 0) return;
    // What the old group was allowed must not go to another.
    const bool same_group = chown(draft.c_str(), uid_t(-1), facts.st_gid) == 0;
    chmod(draft.c_str(), facts.st_mode & (same_group ? 0777U : 0707U));
}

}  // namespace springtide
