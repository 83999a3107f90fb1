// Preloaded into the program, this counts the calls that change files, and goes wrong at number
// FAULT_AT in the way that FAULT names:
//   error   that call fails, as on a full disk
//   kill    the process is killed, with a write done up to the end of its first page
//   memory  from then on, no block of over 2 kB can be had
//   device  from then on, OpenCL launches no kernel
// These need no number:
//   locks   flock fails with FAULT_AT as its error, as on a file system that has no locks
//   tuned   OpenCL builds no tuned kernels
// With FAULT=trace nothing goes wrong, and each sync and rename is printed.
#include <dlfcn.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <new>
#include <string>
#include <string_view>

namespace {

std::atomic<long> calls = 0;

long fault_at() {
    const char* const text = std::getenv("FAULT_AT");
    return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

bool fault_is(std::string_view kind) {
    const char* const text = std::getenv("FAULT");
    return text != nullptr && kind == text;
}

bool has_struck(std::string_view kind) {
    return calls > 0 && fault_is(kind) && calls >= fault_at();
}

template <class Result, class... Arguments>
Result call_real(const char* name, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

template <class Before>
bool fails(Before before_a_kill) {
    if (++calls != fault_at()) return false;
    std::fputs("The fault has struck.\n", stderr);
    if (fault_is("kill")) {
        before_a_kill();
        std::raise(SIGKILL);
    }
    errno = ENOSPC;
    return fault_is("error");
}

template <class... Arguments>
int change(const char* name, Arguments... arguments) {
    return fails([] {}) ? -1 : call_real<int>(name, arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t pwrite(int file, const void* bytes, size_t count, off_t at) {
    const auto in_first_page = size_t(4096 - at % 4096);
    const auto tear = [&] {
        if (in_first_page < count) call_real<ssize_t>("pwrite", file, bytes, in_first_page, at);
    };
    return fails(tear) ? -1 : call_real<ssize_t>("pwrite", file, bytes, count, at);
}

ssize_t pwrite64(int file, const void* bytes, size_t count, off_t at) {
    return pwrite(file, bytes, count, at);
}

int ftruncate(int file, off_t size) noexcept { return change("ftruncate", file, size); }
int ftruncate64(int file, off_t size) noexcept { return change("ftruncate", file, size); }

int fsync(int file) {
    if (fault_is("trace")) {
        const auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file));
        std::fprintf(stderr, "sync %s\n", path.c_str());
    }
    return change("fsync", file);
}

int rename(const char* from, const char* to) noexcept {
    if (fault_is("trace")) std::fprintf(stderr, "rename %s\n", to);
    return change("rename", from, to);
}

int flock(int file, int kind) noexcept {
    if (!fault_is("locks")) return call_real<int>("flock", file, kind);
    errno = int(fault_at());
    return -1;
}

int clBuildProgram(void* program, unsigned count, const void* devices, const char* options,
                   void* notify, void* data) {
    constexpr int build_failure = -11;
    if (fault_is("tuned") && std::string_view(options).find("TUNED=1") != std::string_view::npos)
        return build_failure;
    return call_real<int>("clBuildProgram", program, count, devices, options, notify, data);
}

int clEnqueueNDRangeKernel(void* queue, void* kernel, unsigned dimensions, const void* offset,
                           const void* items, const void* group, unsigned waits, const void* events,
                           void* event) {
    constexpr int out_of_resources = -5;
    if (has_struck("device")) return out_of_resources;
    return call_real<int>("clEnqueueNDRangeKernel", queue, kernel, dimensions, offset, items, group,
                          waits, events, event);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// NOLINTNEXTLINE(misc-new-delete-overloads): its blocks are the real operator's.
void* operator new(std::size_t bytes) {
    static const auto real = reinterpret_cast<void* (*)(std::size_t)>(dlsym(RTLD_NEXT, "_Znwm"));
    if (bytes > 2000 && has_struck("memory")) throw std::bad_alloc();
    return real(bytes);
}
