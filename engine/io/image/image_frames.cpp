#include "engine/io/image/image_frames.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "engine/base/errors.hpp"
#include "engine/io/file/file_roles.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

// Large frames get fewer threads, so that those under way stay within a gigabyte.
std::size_t frames_at_once(std::size_t threads, const Image& image) {
    return std::clamp<std::size_t>((std::size_t{1} << 30U) / image.bytes.size(), 1, threads);
}

}  // namespace

std::vector<fs::path> frames_in(const fs::path& folder) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        std::error_code ignored;
        if (image_file_kind(entry) && !entry.path().filename().string().starts_with('.') &&
            !entry.is_directory(ignored))
            paths.push_back(entry);
    }
    if (error)
        throw InputError(folder.string(), fmt::format("cannot read it: {}.", error.message()));
    if (paths.empty())
        throw InputError(folder.string(), "this folder has no .png, .jpg or .h5 files.");
    std::sort(paths.begin(), paths.end());
    return paths;
}

FrameReader::FrameReader(std::vector<fs::path> paths, std::size_t threads)
    : paths_(std::move(paths)), threads_(threads) {
    read_ahead(1);
}

void FrameReader::read_ahead(std::size_t count) {
    while (reading_.size() < count && started_ < paths_.size())
        reading_.push_back(std::async(std::launch::async, read_image, paths_[started_++]));
}

Image FrameReader::next() {
    Image image = reading_.at(0).get();
    reading_.pop_front();
    read_ahead(frames_at_once(threads_, image));
    return image;
}

FrameWriter::FrameWriter(fs::path folder, std::size_t threads)
    : folder_(std::move(folder)),
      drafts_(folder_ / fmt::format("unfinished.{}", getpid())),
      threads_(threads) {
    std::error_code error;
    made_folder_ = fs::create_directory(folder_, error);
    if (!error) fs::create_directory(drafts_, error);
    if (error)
        throw InputError(folder_.string(),
                         fmt::format("cannot write frames there: {}.", error.message()));
}

FrameWriter::~FrameWriter() {
    writing_.clear();  // which waits
    std::error_code ignored;
    fs::remove_all(drafts_, ignored);
    if (made_folder_) fs::remove(folder_, ignored);  // only if it is empty
}

void FrameWriter::wait_until(std::size_t unfinished) {
    for (; writing_.size() > unfinished; writing_.pop_front()) writing_.front().get();
}

void FrameWriter::add(const fs::path& name, Image image) {
    wait_until(frames_at_once(threads_, image) - 1);
    names_.push_back(name);
    writing_.push_back(std::async(
        std::launch::async,
        [path = drafts_ / name, frame = std::move(image)] { write_image(path, frame); }));
}

void FrameWriter::finish() {
    wait_until(0);
    for (const fs::path& name : names_) {
        copy_access(folder_ / name, drafts_ / name);
        fs::rename(drafts_ / name, folder_ / name);
    }
}

}  // namespace springtide
