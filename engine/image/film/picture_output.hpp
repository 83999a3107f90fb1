// Where pictures go: numbered files in a folder, one file, or a film.
#pragma once

#include <deque>
#include <filesystem>
#include <future>
#include <optional>

#include "engine/image/film/film_encoder.hpp"

namespace springtide {

enum class OutputKind { folder, picture, film };

// By the name. Throws InputError for an extension that is none of these.
OutputKind output_kind(const std::filesystem::path& path);

struct OutputRequest {
    std::filesystem::path path;
    bool overwrite = false;
    double frame_rate = 30;  // of a film, 1/s
    // Those of a part of a run. If there are none, the folder is to hold these pictures alone.
    std::vector<std::size_t> numbers;
    // For a film that is to be whole as it grows: how many pictures of it are there already.
    std::optional<std::size_t> film_so_far{};
};

// Throws InputError if the output exists and may not be replaced, has no folder to go in, or is a
// film and ffmpeg is not installed.
void check_output(const OutputRequest& request);

// Pictures are written on other threads. A failure to write one comes out of every later call.
class PictureOutput {
  public:
    // It checks the request, and makes the folder.
    explicit PictureOutput(OutputRequest request);
    PictureOutput(const PictureOutput&) = delete;
    PictureOutput& operator=(const PictureOutput&) = delete;
    ~PictureOutput();

    // Its samples have 8 bits, and it has no alpha.
    void add(std::size_t number, Image picture);
    // Unless the series is `whole`, later pictures of an earlier one are left in the folder.
    void finish(bool whole = true);

  private:
    void wait_until(std::size_t unfinished);

    OutputRequest request_;
    OutputKind kind_;
    bool made_folder_ = false;
    std::size_t next_number_ = 0;
    std::exception_ptr failure_;
    std::optional<FilmEncoder> film_;
    std::deque<std::future<void>> jobs_;
};

}  // namespace springtide
