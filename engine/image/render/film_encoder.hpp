// Makes a film of pictures, through an ffmpeg process.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "engine/io/image_format.hpp"

namespace springtide {

// The film takes its name only when it is whole, so a failure leaves an old one as it was.
class FilmEncoder {
  public:
    // Throws InputError, naming the film, if ffmpeg is not on the path.
    static void require_ffmpeg(const std::filesystem::path& film);

    // Throws InputError if the file cannot be created.
    FilmEncoder(std::filesystem::path path, double frame_rate);
    FilmEncoder(const FilmEncoder&) = delete;
    FilmEncoder& operator=(const FilmEncoder&) = delete;
    ~FilmEncoder();

    // Every picture has the same format, with 8 bits. These throw RunError if ffmpeg fails.
    void add(const Image& picture);
    void finish();

  private:
    void start(const ImageFormat& format);
    bool stop();  // true if ffmpeg ended well
    [[noreturn]] void fail() const;

    std::filesystem::path path_;
    std::filesystem::path unfinished_;
    double frame_rate_;
    pid_t process_ = -1;
    int socket_ = -1;
};

}  // namespace springtide
