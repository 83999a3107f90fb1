#pragma once

#include <filesystem>
#include <string>

namespace springtide {

// For a file that is to be read whole. Throws InputError if it is past the limit, or half the
// memory.
void check_file_size(const std::string& name, std::size_t size, std::size_t most_bytes);

// The bytes without their byte-order mark. Throws InputError, with the line, unless they are UTF-8.
std::string as_text(std::string bytes, const std::string& name);

// The text of an input. Throws InputError if it is unreadable, too long or not UTF-8.
std::string read_text_file(const std::filesystem::path& path, std::size_t most_bytes);
// The same for an output that is read in order to go on with it.
std::string read_own_text_file(const std::filesystem::path& path, std::size_t most_bytes);

// Replaces the file in one move, so that a failure leaves the old one whole. Throws InputError if
// it cannot be created, and RunError if it cannot be written.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace springtide
