// Folders of frames. Other threads decode ahead of the caller and encode behind it.
#pragma once

#include <deque>
#include <future>

#include "engine/io/image/image_file.hpp"

namespace springtide {

// The folder's image files in order of name, without hidden ones. Throws InputError if there is
// none.
std::vector<std::filesystem::path> frames_in(const std::filesystem::path& folder);

class FrameReader {
  public:
    FrameReader(std::vector<std::filesystem::path> paths, std::size_t threads);

    // The frames in turn. Throws what read_image does.
    Image next();

  private:
    void read_ahead(std::size_t count);

    std::vector<std::filesystem::path> paths_;
    std::size_t threads_;
    std::size_t started_ = 0;
    std::deque<std::future<Image>> reading_;
};

// Frames gather in a folder of their own inside the given one, which it makes if it must, and move
// up together in finish(). Without that call nothing is left behind, and nothing is replaced.
class FrameWriter {
  public:
    FrameWriter(std::filesystem::path folder, std::size_t threads);
    FrameWriter(const FrameWriter&) = delete;
    FrameWriter& operator=(const FrameWriter&) = delete;
    ~FrameWriter();

    // Either may throw what write_image did for an earlier frame.
    void add(const std::filesystem::path& name, Image image);
    void finish();

  private:
    void wait_until(std::size_t unfinished);

    std::filesystem::path folder_;
    std::filesystem::path drafts_;
    bool made_folder_ = false;
    std::size_t threads_;
    std::vector<std::filesystem::path> names_;
    std::deque<std::future<void>> writing_;
};

}  // namespace springtide
