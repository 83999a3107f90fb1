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

#include "engine/io/readable.hpp"
#include "engine/model/errors.hpp"
#include "engine/model/host_memory.hpp"

namespace springtide {
namespace {

using Block = std::array<char, 65536>;

std::optional<std::string> to_utf8(std::string& bytes, const char* encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
    std::string text;
    text.reserve(bytes.size());
    char* from = bytes.data();
    std::size_t unread = bytes.size();
    Block block;
    for (char* to = nullptr; unread > 0 && to != block.data();) {
        to = block.data();
        std::size_t room = block.size();
        iconv(converter, &from, &unread, &to, &room);
        text.append(block.data(), to);
    }
    iconv_close(converter);
    if (unread > 0) return std::nullopt;
    return text;
}

bool is_utf16(std::string_view bytes) {
    return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

// If the text has a zero byte from `from` on.
void refuse_binary(std::string_view text, std::size_t from, const std::string& name) {
    const std::size_t zero = text.find('\0', from);
    if (zero == std::string_view::npos) return;
    if (text.starts_with("PK") || text.starts_with("\xd0\xcf\x11\xe0"))
        throw InputError(name,
                         "this is not a text file, but a workbook or an archive. Save the sheet as "
                         "CSV, or unpack it.");
    if (text.starts_with("\x1f\x8b"))
        throw InputError(name, "this is not a text file: it is compressed. Unpack it first.");
    if (text.starts_with("\x89HDF"))
        throw InputError(name, "this is not a text file, but HDF5, such as a run.");
    throw InputError(name, fmt::format("this is not a text file: line {} has a zero byte.",
                                       1 + std::count(text.begin(), text.begin() + zero, '\n')));
}

std::string read_bytes(const std::filesystem::path& path, std::size_t most_bytes) {
    const std::string name = path.string();
    std::error_code no_size;
    if (std::filesystem::is_directory(path, no_size))
        throw InputError(name, "this is a folder, not a file.");
    std::ifstream file(path, std::ios::binary);
    if (!file) throw InputError(name, fmt::format("cannot read it: {}.", std::strerror(errno)));

    // A pipe has no size until it has been read.
    const std::size_t size = std::filesystem::file_size(path, no_size);
    std::string bytes;
    for (Block block; file;) {
        file.read(block.data(), block.size());
        const std::size_t before = bytes.size();
        bytes.append(block.data(), std::size_t(file.gcount()));
        if (!is_utf16(bytes)) refuse_binary(bytes, before, name);
        check_file_size(name, no_size ? bytes.size() : std::max(size, bytes.size()), most_bytes);
        if (before == 0 && !no_size) bytes.reserve(size);
    }
    if (file.bad())
        throw InputError(name, fmt::format("cannot read it: {}.", std::strerror(errno)));
    return bytes;
}

}  // namespace

void check_file_size(const std::string& name, std::size_t size, std::size_t most_bytes) {
    static const std::size_t memory = host_memory();
    if (size > most_bytes)
        throw InputError(name,
                         fmt::format("it is longer than the limit of {}.", in_bytes(most_bytes)));
    if (size > memory / 2)
        throw InputError(name, fmt::format("it is too long to read into the {} of memory here.",
                                           in_bytes(memory)));
}

std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes) {
    std::string bytes = read_bytes(path, most_bytes);
    const auto plain = [](unsigned char byte) { return byte < 0x80; };
    if (std::all_of(bytes.begin(), bytes.end(), plain)) return bytes;
    std::optional<std::string> text = to_utf8(bytes, is_utf16(bytes) ? "UTF-16" : "UTF-8");
    if (!text && !is_utf16(bytes)) text = to_utf8(bytes, "WINDOWS-1252");
    if (!text || text->find('\0') != std::string::npos)
        throw InputError(
            path.string(),
            "this is not a text file in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.");
    if (text->starts_with("\xef\xbb\xbf")) text->erase(0, 3);
    return std::move(*text);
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
