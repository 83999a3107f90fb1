#include "engine/compute/batch/arena.hpp"

namespace springtide {
namespace {

// The same alignment as a device's own allocations have.
constexpr std::size_t arena_alignment = 256;

}  // namespace

BatchArena::BatchArena(ComputeDevice& opened)
    : device(opened), rows(dynamic_cast<RowDevice&>(opened)) {}

void BatchArena::reset(std::size_t bytes) {
    kernels_.clear();
    failure_ = nullptr;
    used_ = arena_alignment;  // No buffer may look like a null pointer.
    if (bytes <= size_) return;
    size_ = 0;
    arena_.reset();
    arena_ = device.allocate(bytes);
    size_ = bytes;
}

void* BatchArena::take(std::size_t bytes) {
    bytes = (bytes + arena_alignment - 1) / arena_alignment * arena_alignment;
    std::size_t place = used_;
    do {
        if (place + bytes > size_) throw ArenaFull();
    } while (!used_.compare_exchange_weak(place, place + bytes));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the host never follows it.
    return reinterpret_cast<void*>(origin() + place);
}

const SharedKernel& BatchArena::find(const kernels::Program& program, std::string_view name,
                                     Precision precision) {
    const void* const key = &program;
    const std::lock_guard lock(mutex_);
    const auto found = kernels_.find(std::tuple(key, precision, name));
    if (found != kernels_.end()) return found->second;
    // A failed build can take seconds, so its error is reused and the build is not tried again.
    if (failure_) std::rethrow_exception(failure_);
    SharedKernel kernel{std::string(name), {}};
    try {
        rows.enter_thread();
        kernel.in_rows = rows.find_in_rows(program, name, precision);
        if (kernel.in_rows.handle == nullptr)
            kernel.lone = device.find_kernel(program, name, precision);
    } catch (const std::exception&) {
        failure_ = std::current_exception();
        throw;
    }
    return kernels_.try_emplace({key, precision, std::string(name)}, std::move(kernel))
        .first->second;
}

std::size_t BatchArena::native_scan_bytes(std::uint32_t count) {
    const std::lock_guard lock(mutex_);
    if (!scan_bytes_.contains(count)) {
        rows.enter_thread();
        scan_bytes_.emplace(count, device.native_scan_bytes(count));
    }
    return scan_bytes_[count];
}

}  // namespace springtide
