#include "engine/image/film/ffmpeg.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <sstream>
#include <utility>

#include "engine/base/errors.hpp"

namespace springtide {

namespace fs = std::filesystem;

void Ffmpeg::require(const fs::path& film) {
    const char* const path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (access((fs::path(folder) / "ffmpeg").c_str(), X_OK) == 0) return;
    }
    throw InputError(film.string(),
                     "a film needs ffmpeg, which is not on the path. Install it, or name a folder "
                     "for numbered pictures.");
}

Ffmpeg::Ffmpeg(fs::path film, std::vector<std::string> arguments,
               const std::vector<fs::path>& files)
    : film_(std::move(film)) {
    arguments.insert(arguments.begin(), {"ffmpeg", "-loglevel", "error", "-y"});
    std::vector<char*> words(arguments.size() + 1);
    for (std::size_t k = 0; k < arguments.size(); ++k) words[k] = arguments[k].data();
    // Unlike a pipe, a socket can be written to with no signal if ffmpeg has gone.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail();
    socket_ = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    for (std::size_t k = 0; k < files.size(); ++k)
        posix_spawn_file_actions_addopen(&actions, 3 + int(k), files[k].c_str(), O_RDONLY, 0);
    // A scheduler signals every process of a job. This one must go on until its input ends.
    sigset_t blocked;
    sigfillset(&blocked);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int error =
        posix_spawnp(&process_, "ffmpeg", &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) return;
    close(socket_);
    throw RunError(
        fmt::format("{}: cannot start ffmpeg: {}.", film_.string(), std::strerror(error)));
}

void Ffmpeg::send(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) fail();
        if (sent > 0) bytes.remove_prefix(std::size_t(sent));
    }
}

bool Ffmpeg::stop() {
    if (socket_ >= 0) close(std::exchange(socket_, -1));
    if (process_ < 0) return false;
    int status = -1;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    process_ = -1;
    return status == 0;
}

void Ffmpeg::finish() {
    if (!stop()) fail();
}

void Ffmpeg::fail() const {
    throw RunError(fmt::format("{}: ffmpeg could not make the film.", film_.string()));
}

}  // namespace springtide
