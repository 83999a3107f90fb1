// An open file, with every call checked.
#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace springtide {

// Failures throw std::system_error.
class PlainFile {
  public:
    // `flags` are those of open(2).
    PlainFile(const std::filesystem::path& path, int flags);
    PlainFile(PlainFile&& other) noexcept;
    PlainFile& operator=(PlainFile&&) = delete;
    ~PlainFile();

    void write(std::uint64_t address, std::string_view bytes) const;
    // Fewer bytes come back at the end of the file.
    [[nodiscard]] std::string read(std::uint64_t address, std::size_t count) const;
    // What lies beyond the end of the file reads as zeros.
    template <class Value>
    [[nodiscard]] Value read_value(std::uint64_t address) const {
        Value value{};
        const std::string bytes = read(address, sizeof value);
        std::memcpy(&value, bytes.data(), bytes.size());
        return value;
    }
    [[nodiscard]] std::uint64_t size() const;
    void resize(std::uint64_t size) const;
    // Waits until the disk has it.
    void sync() const;
    // Waits until a network's file system has it, which may only then find that the disk is full.
    void hand_over() const;

    // Takes LOCK_SH or LOCK_EX of flock(2). False if another's lock stands in the way, and true
    // also where the file system has no locks.
    [[nodiscard]] bool lock(int kind) const;
    [[nodiscard]] bool is_at(const std::filesystem::path& path) const;

  private:
    int descriptor_;
};

// False if its file system has no locks.
bool can_be_locked(const std::filesystem::path& path);

// Waits until the disk has the names in a file's folder, if the folder allows that.
void sync_folder_of(const std::filesystem::path& file);

// CRC-32, going on from that of the bytes before.
std::uint32_t checksum(std::string_view bytes, std::uint32_t before = 0);

template <class Value>
std::string_view bytes_of(const Value* values, std::size_t count) {
    return {reinterpret_cast<const char*>(values), count * sizeof(Value)};
}

}  // namespace springtide
