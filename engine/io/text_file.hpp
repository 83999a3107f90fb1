#pragma once

#include <filesystem>
#include <string>

namespace springtide {

// For a file that is to be read whole. Throws InputError if it is past the limit, or half the
// memory.
void check_file_size(const std::string& name, std::size_t size, std::size_t most_bytes);

// The file's text in UTF-8, with no byte-order mark. It may have been saved as UTF-8, as UTF-16
// with a byte-order mark, or as Windows-1252. Throws InputError if it is unreadable, binary or too
// long.
std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes);

// Replaces the file in one move, so that a failure leaves the old one whole. Throws InputError if
// it cannot be created, and RunError if it cannot be written.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace springtide
