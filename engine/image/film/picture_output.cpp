#include "engine/image/film/picture_output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "engine/base/errors.hpp"
#include "engine/compute/backends.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/image/image_file.hpp"
#include "engine/io/text/suggest.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

constexpr std::array film_extensions{".mp4", ".mkv", ".mov", ".webm", ".gif"};

std::string name_of_frame(std::size_t number) { return fmt::format("frame_{:05}.png", number); }

// In order.
std::vector<std::size_t> frames_in(const fs::path& folder) {
    std::vector<std::size_t> numbers;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
        const std::string name = entry.path().filename().string();
        std::size_t number = 0;
        if (!name.starts_with("frame_")) continue;
        std::from_chars(name.data() + 6, name.data() + name.size(), number);
        if (name == name_of_frame(number)) numbers.push_back(number);
    }
    std::sort(numbers.begin(), numbers.end());
    return numbers;
}

}  // namespace

OutputKind output_kind(const fs::path& path) {
    std::error_code ignored;
    const std::string extension = path.extension().string();
    if (extension.empty() || fs::is_directory(path, ignored)) return OutputKind::folder;
    if (image_file_kind(path).value_or(ImageFileKind::hdf5) != ImageFileKind::hdf5)
        return OutputKind::picture;
    for (const char* known : film_extensions) {
        if (same_ignoring_case(extension, known)) return OutputKind::film;
    }
    throw InputError(
        path.string(),
        fmt::format("name a folder, as in frames/; a .png or .jpg picture; or a film ({}).",
                    fmt::join(film_extensions, ", ")));
}

void check_output(const OutputRequest& request) {
    std::error_code ignored;
    const fs::path path = request.path.has_filename() ? request.path : request.path.parent_path();
    const OutputKind kind = output_kind(request.path);
    if (path.has_parent_path() && !fs::is_directory(path.parent_path(), ignored))
        throw InputError(path.string(),
                         fmt::format("there is no folder {}.", path.parent_path().string()));
    if (kind == OutputKind::film) Ffmpeg::require(path);
    if (!fs::exists(path, ignored)) return;
    const auto refuse = [&](const fs::path& taken) {
        note_output(taken);
        if (request.overwrite) return;
        throw InputError(
            taken.string(),
            "it already exists. Add --overwrite to replace it, or name another output.");
    };
    if (kind != OutputKind::folder) return refuse(path);
    if (!fs::is_directory(path, ignored))
        throw InputError(path.string(), "this is a file, and numbered pictures need a folder.");
    for (const std::size_t number : frames_in(path)) {
        if (request.numbers.empty() ||
            std::binary_search(request.numbers.begin(), request.numbers.end(), number))
            refuse(path / name_of_frame(number));
    }
}

PictureOutput::PictureOutput(OutputRequest request)
    : request_(std::move(request)), kind_(output_kind(request_.path)) {
    check_output(request_);
    if (kind_ == OutputKind::film)
        film_.emplace(request_.path, request_.frame_rate, request_.film_so_far);
    if (kind_ != OutputKind::folder) return;
    std::error_code error;
    made_folder_ = fs::create_directory(request_.path, error);
    if (error)
        throw InputError(request_.path.string(),
                         fmt::format("cannot create it: {}.", error.message()));
}

PictureOutput::~PictureOutput() {
    jobs_.clear();
    std::error_code ignored;
    if (made_folder_) fs::remove(request_.path, ignored);  // This fails unless it is empty.
}

void PictureOutput::wait_until(std::size_t unfinished) {
    while (jobs_.size() > unfinished) {
        std::future<void> job = std::move(jobs_.front());
        jobs_.pop_front();
        try {
            job.get();
        } catch (...) {
            failure_ = std::current_exception();
        }
    }
    if (failure_) std::rethrow_exception(failure_);
}

void PictureOutput::add(std::size_t number, Image picture) {
    // Compressing a picture takes far longer than a GPU does to draw it. A film's go in order.
    wait_until(film_ ? 0 : std::min(usable_threads(), 32) - 1);
    next_number_ = number + 1;
    jobs_.push_back(std::async(std::launch::async, [this, number, image = std::move(picture)] {
        if (film_) return film_->add(image);
        write_image(
            kind_ == OutputKind::folder ? request_.path / name_of_frame(number) : request_.path,
            image);
    }));
}

void PictureOutput::finish(bool whole) {
    wait_until(0);
    if (film_) film_->publish();
    if (!whole || kind_ != OutputKind::folder || !request_.numbers.empty() || next_number_ == 0)
        return;
    // What is left of a longer run would pass for the end of this one.
    std::error_code ignored;
    for (const std::size_t number : frames_in(request_.path)) {
        if (number >= next_number_) fs::remove(request_.path / name_of_frame(number), ignored);
    }
}

}  // namespace springtide
