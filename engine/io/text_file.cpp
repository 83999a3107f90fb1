#include "engine/io/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <optional>

#include "engine/model/errors.hpp"

namespace springtide {
namespace {

std::optional<std::string> to_utf8(std::string bytes, const char* encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
    std::string text(3 * bytes.size(), '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t unread = bytes.size();
    std::size_t room = text.size();
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    if (unread > 0) return std::nullopt;
    text.resize(text.size() - room);
    return text;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes) {
    std::error_code ignored;
    if (std::filesystem::is_directory(path, ignored))
        throw InputError(path.string(), "this is a folder, not a file.");
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw InputError(path.string(), fmt::format("cannot read it: {}.", std::strerror(errno)));
    std::string bytes;
    for (std::array<char, 65536> block{}; file && bytes.size() <= most_bytes;) {
        file.read(block.data(), block.size());
        bytes.append(block.data(), std::size_t(file.gcount()));
    }
    if (file.bad())
        throw InputError(path.string(), fmt::format("cannot read it: {}.", std::strerror(errno)));

    const auto plain = [](char byte) { return byte > 0 && byte < 0x7f; };
    if (bytes.size() <= most_bytes && std::all_of(bytes.begin(), bytes.end(), plain)) return bytes;
    const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
    std::optional<std::string> text = to_utf8(bytes, wide ? "UTF-16" : "UTF-8");
    if (!text && !wide) text = to_utf8(bytes, "WINDOWS-1252");
    if (!text || text->find('\0') != std::string::npos)
        throw InputError(path.string(), "this is not a text file.");
    if (bytes.size() > most_bytes) {
        throw InputError(path.string(),
                         fmt::format("it is longer than the limit of {} bytes.", most_bytes));
    }
    return text->starts_with("\xef\xbb\xbf") ? text->substr(3) : *text;
}

void write_text_file(const std::filesystem::path& path, std::string_view text) {
    namespace fs = std::filesystem;
    std::error_code error;
    // A link, a pipe or a device is written through, and not replaced.
    const fs::file_status status = fs::symlink_status(path, error);
    const bool direct = fs::exists(status) && !fs::is_regular_file(status);
    const fs::path draft =
        direct ? path : fs::path(fmt::format("{}.{}.part", path.string(), getpid()));
    std::ofstream file(draft, std::ios::binary);
    if (!file)
        throw InputError(path.string(), fmt::format("cannot create it: {}.", std::strerror(errno)));
    file.write(text.data(), std::streamsize(text.size()));
    file.close();
    error = file ? std::error_code() : std::error_code(errno, std::generic_category());
    if (!error && !direct) fs::rename(draft, path, error);
    if (!error) return;
    const std::string reason = error.message();
    if (!direct) fs::remove(draft, error);
    throw RunError(fmt::format("{}: cannot write to it: {}.", path.string(), reason));
}

}  // namespace springtide
