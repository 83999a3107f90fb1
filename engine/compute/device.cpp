#include "engine/compute/device.hpp"

#include <algorithm>
#include <stdexcept>

#include "engine/base/errors.hpp"

namespace springtide {
namespace {

constexpr std::uint32_t most_items = 2'100'000'000;

}  // namespace

std::string_view name_of(Backend backend) {
    if (backend == Backend::cuda) return "cuda";
    return backend == Backend::opencl ? "opencl" : "cpu";
}

std::string_view name_of(Precision precision) {
    return precision == Precision::single ? "single" : "double";
}

Memory ComputeDevice::allocate(std::size_t bytes) {
    bytes = std::max<std::size_t>(bytes, 64);  // Some drivers refuse an empty buffer.
    Memory memory = allocate_raw(bytes);
    bytes_in_use_ += bytes;
    auto free = [this, bytes, release = memory.get_deleter()](void* pointer) {
        release(pointer);
        bytes_in_use_ -= bytes;
    };
    return {memory.release(), std::move(free)};
}

template <class Queue>
void ComputeDevice::run(const char* name, Queue queue) {
    if (times_ == nullptr) {
        queue();
        return;
    }
    KernelTime& total = (*times_)[name];
    total.seconds += time(queue);
    ++total.launches;
}

void ComputeDevice::upload(void* to, const void* from, std::size_t bytes) {
    queue_upload(to, 0, from, bytes);
    finish();
}

void ComputeDevice::download(void* to, const void* from, std::size_t offset, std::size_t bytes) {
    queue_download(to, from, offset, bytes);
    finish();
}

void ComputeDevice::clear(void* memory, std::size_t bytes) {
    if (bytes > 0) run("clear", [&] { queue_clear(memory, bytes); });
}

void ComputeDevice::launch(const char* name, const void* kernel, Launch launch,
                           std::span<Argument> arguments) {
    // A GPU's thread adds the number of threads to its item. Were that to wrap around, it would
    // never reach the end.
    if (launch.items > most_items)
        throw RunError(std::string(name) + " has more than the limit of 2.1e9 items.");
    if (launch.items > 0) run(name, [&] { queue_kernel(kernel, launch, arguments); });
}

void ComputeDevice::native_scan(void* values, std::uint32_t count, void* scratch,
                                std::size_t scratch_bytes) {
    run("scan", [&] { queue_scan(values, count, scratch, scratch_bytes); });
}

void ComputeDevice::queue_scan(void* /*values*/, std::uint32_t /*count*/, void* /*scratch*/,
                               std::size_t /*bytes*/) {
    throw std::logic_error("this back end has no scan of its own");
}

void ComputeDevice::native_sort(KeysAndValues pairs, KeysAndValues spare, std::uint32_t count,
                                void* scratch, std::size_t scratch_bytes) {
    run("sort", [&] { queue_sort(pairs, spare, count, scratch, scratch_bytes); });
}

void ComputeDevice::queue_sort(KeysAndValues /*pairs*/, KeysAndValues /*spare*/,
                               std::uint32_t /*count*/, void* /*scratch*/, std::size_t /*bytes*/) {
    throw std::logic_error("this back end has no sort of its own");
}

std::map<std::string, KernelTime> ComputeDevice::profile(const std::function<void()>& work) {
    std::map<std::string, KernelTime> times;
    times_ = &times;
    const std::unique_ptr<ComputeDevice, void (*)(ComputeDevice*)> stop(
        this, [](ComputeDevice* device) { device->times_ = nullptr; });
    work();
    return times;
}

}  // namespace springtide
