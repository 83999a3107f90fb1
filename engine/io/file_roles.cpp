#include "engine/io/file_roles.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <map>
#include <mutex>

#include "engine/model/errors.hpp"

namespace springtide {
namespace {

struct FileRoles {
    std::mutex mutex;
    bool watched = false;
    // The inputs and then the outputs, by device and inode.
    std::array<std::map<std::pair<dev_t, ino_t>, std::filesystem::path>, 2> files;
};

FileRoles& file_roles() {
    static FileRoles roles;
    return roles;
}

void note_role(const std::filesystem::path& path, bool output) {
    FileRoles& roles = file_roles();
    const std::scoped_lock lock(roles.mutex);
    struct stat facts {};
    if (!roles.watched || stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return;
    const std::pair key(facts.st_dev, facts.st_ino);
    roles.files[int(output)][key] = path;
    const auto& others = roles.files[int(!output)];
    const auto other = others.find(key);
    // The number of a file that has been deleted may have gone to another.
    std::error_code ignored;
    if (other == others.end() || !std::filesystem::equivalent(path, other->second, ignored)) return;
    throw InputError((output ? path : other->second).string(),
                     fmt::format("the output would replace the input {}. Name another file.",
                                 (output ? other->second : path).string()));
}

}  // namespace

void watch_file_roles() {
    const std::scoped_lock lock(file_roles().mutex);
    file_roles().watched = true;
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
