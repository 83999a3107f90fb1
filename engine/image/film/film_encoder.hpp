// Makes a film of pictures, through an ffmpeg process.
#pragma once

#include <optional>

#include "engine/image/film/ffmpeg.hpp"
#include "engine/io/image/image_format.hpp"

namespace springtide {

// The file with the film's name is always whole, since it is only ever replaced in one move.
class FilmEncoder {
  public:
    // With `kept`, it is a film that grows: it goes on from so many pictures of the one that has
    // its name, and may be published many times. Throws InputError if the file cannot be created.
    FilmEncoder(std::filesystem::path path, double frame_rate,
                std::optional<std::size_t> kept = {});
    FilmEncoder(const FilmEncoder&) = delete;
    FilmEncoder& operator=(const FilmEncoder&) = delete;
    ~FilmEncoder();

    // Every picture has the same format, with 8 bits. These throw RunError if ffmpeg fails.
    void add(const Image& picture);
    // Puts the pictures so far in the file with the film's name.
    void publish();

  private:
    [[nodiscard]] std::filesystem::path draft(const char* part) const;
    void create(const std::filesystem::path& draft) const;
    void join();

    std::filesystem::path path_;
    double frame_rate_;
    bool grows_;
    std::size_t published_;
    std::size_t pending_ = 0;
    std::optional<Ffmpeg> encoder_;  // of those that are pending
};

}  // namespace springtide
