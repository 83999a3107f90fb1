#include "engine/image/film/film_encoder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/io/file/file_roles.hpp"
#include "engine/io/file/plain_file.hpp"
#include "engine/io/text/suggest.hpp"

namespace springtide {
namespace {

namespace fs = std::filesystem;

constexpr const char* palette_filter = "split[a][b];[a]palettegen[p];[b][p]paletteuse";

bool has_extension(const fs::path& film, std::string_view extension) {
    return same_ignoring_case(film.extension().string(), extension);
}

// The prefix keeps a name from being read as an option or an address.
std::string as_file(const fs::path& path) { return "file:" + path.string(); }

std::vector<std::string> encoding_for(const ImageFormat& format, double frame_rate,
                                      const fs::path& film, bool grows) {
    constexpr std::array layouts{"gray", "ya8", "rgb24", "rgba"};
    std::vector<std::string> words{"-f", "rawvideo", "-pixel_format",
                                   layouts.at(format.channels - 1)};
    words.insert(words.end(), {"-video_size", fmt::format("{}x{}", format.width, format.height),
                               "-framerate", fmt::format("{}", frame_rate), "-i", "pipe:0", "-vf"});
    if (has_extension(film, ".gif")) {
        words.emplace_back(palette_filter);
    } else {
        // Players want even sizes, halved chroma and BT.709's colours.
        words.insert(words.end(),
                     {"pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p",
                      "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc",
                      "iec61966-2-1", "-crf", has_extension(film, ".webm") ? "28" : "18"});
    }
    // Parts can be cut and joined at any picture only if none depends on a later one.
    if (grows) words.insert(words.end(), {"-bf", "0"});
    words.push_back(as_file(film));
    return words;
}

}  // namespace

FilmEncoder::FilmEncoder(fs::path path, double frame_rate, std::optional<std::size_t> kept)
    : path_(std::move(path)), frame_rate_(frame_rate), grows_(kept), published_(kept.value_or(0)) {
    try {
        create(draft("new"));
    } catch (const RunError& error) {
        throw InputError(error.what());
    }
}

FilmEncoder::~FilmEncoder() {
    encoder_.reset();
    for (const char* part : {"new", "joined"}) unlink(draft(part).c_str());
}

// A growing film belongs to one run at a time, and the next must find what a kill has left.
fs::path FilmEncoder::draft(const char* part) const {
    return path_.parent_path() / fmt::format(".{}.{}{}.part{}", path_.stem().string(), part,
                                             grows_ ? "" : std::to_string(getpid()),
                                             path_.extension().string());
}

void FilmEncoder::create(const fs::path& draft) const {
    unlink(draft.c_str());
    try {
        const PlainFile file(draft, O_WRONLY | O_CREAT | O_EXCL);
        copy_access(path_, draft);
        std::error_code ignored;
        fs::permissions(draft, fs::perms::owner_write, fs::perm_options::add, ignored);
    } catch (const std::system_error& error) {
        throw RunError(
            fmt::format("{}: cannot create it: {}.", path_.string(), error.code().message()));
    }
}

void FilmEncoder::add(const Image& picture) {
    if (!encoder_) {
        create(draft("new"));
        encoder_.emplace(path_, encoding_for(picture.format, frame_rate_, draft("new"), grows_));
    }
    encoder_->send(bytes_of(picture.bytes.data(), picture.bytes.size()));
    ++pending_;
    // So a kill that comes before any checkpoint still leaves a quarter of the pictures.
    if (grows_ && pending_ >= 3 * published_) publish();
}

// The film may have more pictures than count, if a run has gone back to its checkpoint. A GIF has
// one palette, so it is encoded again.
void FilmEncoder::join() {
    create(draft("joined"));
    const std::vector files{path_, draft("new")};
    if (has_extension(path_, ".gif")) {
        const std::string filter =
            fmt::format("[0]trim=end_frame={}[old];[old][1]concat,settb=AVTB,setpts=N/{}/TB,{}",
                        published_, frame_rate_, palette_filter);
        Ffmpeg(path_,
               {"-i", "file:/dev/fd/3", "-i", "file:/dev/fd/4", "-filter_complex", filter, "-r",
                fmt::format("{}", frame_rate_), as_file(draft("joined"))},
               files)
            .finish();
        return;
    }
    Ffmpeg joiner(path_,
                  {"-f", "concat", "-safe", "0", "-protocol_whitelist", "file,pipe", "-i", "pipe:0",
                   "-c", "copy", as_file(draft("joined"))},
                  files);
    joiner.send(
        fmt::format("file file:/dev/fd/3\noutpoint {:.6f}\nduration {:.6f}\nfile file:/dev/fd/4\n",
                    (double(published_) - 0.5) / frame_rate_, double(published_) / frame_rate_));
    joiner.finish();
}

void FilmEncoder::publish() {
    if (!encoder_) return;
    encoder_->finish();
    encoder_.reset();
    if (published_ > 0) join();
    try {
        const fs::path whole = draft(published_ > 0 ? "joined" : "new");
        if (grows_) PlainFile(whole, O_RDONLY).sync();
        fs::rename(whole, path_);
    } catch (const std::system_error& error) {
        throw RunError(
            fmt::format("{}: cannot write it: {}.", path_.string(), error.code().message()));
    }
    published_ += std::exchange(pending_, 0);
}

}  // namespace springtide
