// An ffmpeg process that reads its standard input from us.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace springtide {

// Failures throw RunError, which names the film.
class Ffmpeg {
  public:
    // Throws InputError if it is not on the path.
    static void require(const std::filesystem::path& film);

    // It can open `files` as /dev/fd/3 and so on, which keeps their names out of its lists.
    Ffmpeg(std::filesystem::path film, std::vector<std::string> arguments,
           const std::vector<std::filesystem::path>& files = {});
    Ffmpeg(const Ffmpeg&) = delete;
    Ffmpeg& operator=(const Ffmpeg&) = delete;
    ~Ffmpeg() { stop(); }

    void send(std::string_view bytes) const;
    // Ends its input, and waits for it.
    void finish();

  private:
    bool stop();  // true if it ended well
    [[noreturn]] void fail() const;

    std::filesystem::path film_;
    pid_t process_ = -1;
    int socket_ = -1;
};

}  // namespace springtide
