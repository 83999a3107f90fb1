#include "engine/io/file/plain_file.hpp"

#include <fcntl.h>
#include <isa-l/crc.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace springtide {
namespace {

template <class Call>
auto checked(Call call) {
    while (true) {
        const auto result = call();
        if (result >= 0) return result;
        if (errno != EINTR) throw std::system_error(errno, std::generic_category());
    }
}

}  // namespace

PlainFile::PlainFile(const std::filesystem::path& path, int flags)
    : descriptor_(checked([&] { return open(path.c_str(), flags | O_CLOEXEC, 0666); })) {}

PlainFile::PlainFile(PlainFile&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)) {}

PlainFile::~PlainFile() {
    if (descriptor_ >= 0) close(descriptor_);
}

void PlainFile::write(std::uint64_t address, std::string_view bytes) const {
    while (!bytes.empty()) {
        const auto done = std::size_t(checked(
            [&] { return pwrite(descriptor_, bytes.data(), bytes.size(), off_t(address)); }));
        bytes.remove_prefix(done);
        address += done;
    }
}

std::string PlainFile::read(std::uint64_t address, std::size_t count) const {
    const std::uint64_t end = size();
    std::string bytes(address < end ? std::min<std::uint64_t>(count, end - address) : 0, '\0');
    for (std::size_t done = 0; done < bytes.size();) {
        const auto more = std::size_t(checked([&] {
            return pread(descriptor_, &bytes[done], bytes.size() - done, off_t(address + done));
        }));
        done += more;
        if (more == 0) bytes.resize(done);
    }
    return bytes;
}

std::uint64_t PlainFile::size() const {
    struct stat facts {};
    checked([&] { return fstat(descriptor_, &facts); });
    return std::uint64_t(facts.st_size);
}

void PlainFile::resize(std::uint64_t size) const {
    checked([&] { return ftruncate(descriptor_, off_t(size)); });
}

void PlainFile::sync() const {
    // Some file systems cannot.
    checked([&] { return fsync(descriptor_) == 0 || errno == EINVAL ? 0 : -1; });
}

void PlainFile::hand_over() const {
    checked([&] { return close(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0)); });
}

bool PlainFile::lock(int kind) const {
    return flock(descriptor_, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool PlainFile::is_at(const std::filesystem::path& path) const {
    struct stat own {};
    struct stat named {};
    return fstat(descriptor_, &own) == 0 && stat(path.c_str(), &named) == 0 &&
           own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

bool can_be_locked(const std::filesystem::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return true;
    const bool answers = flock(descriptor, LOCK_SH | LOCK_NB) == 0 || errno == EWOULDBLOCK;
    close(descriptor);
    return answers;
}

void sync_folder_of(const std::filesystem::path& file) {
    const std::filesystem::path folder = file.has_parent_path() ? file.parent_path() : ".";
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return;
    fsync(descriptor);
    close(descriptor);
}

std::uint32_t checksum(std::string_view bytes, std::uint32_t before) {
    if (bytes.empty()) return before;
    return crc32_gzip_refl(before, reinterpret_cast<const unsigned char*>(bytes.data()),
                           bytes.size());
}

}  // namespace springtide
