#include "engine/image/render/film_encoder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <sstream>
#include <utility>

#include "engine/io/suggest.hpp"
#include "engine/model/errors.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> command_for(const ImageFormat& format, double frame_rate,
                                     const fs::path& film) {
    constexpr std::array layouts{"gray", "ya8", "rgb24", "rgba"};
    std::vector<std::string> words{"ffmpeg",
                                   "-loglevel",
                                   "error",
                                   "-y",
                                   "-f",
                                   "rawvideo",
                                   "-pixel_format",
                                   layouts.at(format.channels - 1),
                                   "-video_size",
                                   fmt::format("{}x{}", format.width, format.height),
                                   "-framerate",
                                   fmt::format("{}", frame_rate),
                                   "-i",
                                   "pipe:0",
                                   "-vf"};
    const std::string extension = film.extension().string();
    if (same_ignoring_case(extension, ".gif")) {
        words.emplace_back("split[a][b];[a]palettegen[p];[b][p]paletteuse");
    } else {
        // Players want even sizes, halved chroma and BT.709's colours.
        words.insert(
            words.end(),
            {"pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
             "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1",
             "-crf", same_ignoring_case(extension, ".webm") ? "28" : "18"});
    }
    // The prefix keeps a name from being read as an option or an address.
    words.push_back(fmt::format("file:{}", film.string()));
    return words;
}

}  // namespace

void FilmEncoder::require_ffmpeg(const fs::path& film) {
    const char* const path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (access((fs::path(folder) / "ffmpeg").c_str(), X_OK) == 0) return;
    }
    throw InputError(film.string(),
                     "a film needs ffmpeg, which is not on the path. Install it, or name a folder "
                     "for numbered pictures.");
}

FilmEncoder::FilmEncoder(fs::path path, double frame_rate)
    : path_(std::move(path)),
      unfinished_(path_.parent_path() / fmt::format(".{}.{}.part{}", path_.stem().string(),
                                                    getpid(), path_.extension().string())),
      frame_rate_(frame_rate) {
    // A process that was killed may have left one, and in a container its number comes again.
    unlink(unfinished_.c_str());
    const int file = open(unfinished_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        throw InputError(path_.string(),
                         fmt::format("cannot create it: {}.", std::strerror(errno)));
    close(file);
}

FilmEncoder::~FilmEncoder() {
    stop();
    std::error_code ignored;
    fs::remove(unfinished_, ignored);
}

void FilmEncoder::start(const ImageFormat& format) {
    std::vector<std::string> words = command_for(format, frame_rate_, unfinished_);
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t k = 0; k < words.size(); ++k) arguments[k] = words[k].data();
    // Unlike a pipe, a socket can be written to with no signal if ffmpeg has gone.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail();
    socket_ = ends[0];
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    // In a group of its own it outlasts Ctrl-C, and ends the film properly.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int error =
        posix_spawnp(&process_, "ffmpeg", &files, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    if (error == 0) return;
    process_ = -1;
    throw RunError(
        fmt::format("{}: cannot start ffmpeg: {}.", path_.string(), std::strerror(error)));
}

void FilmEncoder::add(const Image& picture) {
    if (socket_ < 0) start(picture.format);
    for (std::size_t done = 0; done < picture.bytes.size();) {
        const ssize_t sent =
            send(socket_, picture.bytes.data() + done, picture.bytes.size() - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) fail();
        if (sent > 0) done += std::size_t(sent);
    }
}

bool FilmEncoder::stop() {
    if (socket_ >= 0) close(std::exchange(socket_, -1));
    if (process_ < 0) return false;
    int status = -1;
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    process_ = -1;
    return status == 0;
}

void FilmEncoder::finish() {
    if (socket_ < 0) return;
    if (!stop()) fail();
    std::error_code error;
    fs::rename(unfinished_, path_, error);
    if (error)
        throw RunError(fmt::format("{}: cannot write it: {}.", path_.string(), error.message()));
}

void FilmEncoder::fail() const {
    throw RunError(fmt::format("{}: ffmpeg could not make the film.", path_.string()));
}

}  // namespace springtide
