#include "engine/compute/batch/proxy_device.hpp"

#include <algorithm>
#include <array>
#include <new>
#include <stdexcept>

#include "engine/base/swapped.hpp"
#include "kernels/backends/batch_rows.hpp"

namespace springtide {
namespace {

// A resident launch occupies the whole device, so it cannot be merged with others. And small
// simulations fill the device together, so they take the kernels of a large one.
DeviceInfo as_shared(DeviceInfo info) {
    info.resident_bytes = 0;
    info.few_particles = 0;
    info.in_batch = true;
    return info;
}

}  // namespace

ProxyDevice::ProxyDevice(BatchArena& shared, Queue& queue, std::function<void()> wait)
    : ComputeDevice(as_shared(shared.device.info())),
      shared_(shared),
      queue_(queue),
      wait_(std::move(wait)) {}

// Downloads go through the merger's own pinned buffer, so this memory need not be pinned.
Memory ProxyDevice::allocate_pinned(std::size_t bytes) {
    static constexpr std::align_val_t alignment{64};
    return {::operator new(bytes, alignment),
            [](void* memory) { ::operator delete(memory, alignment); }};
}

Memory ProxyDevice::allocate_raw(std::size_t bytes) {
    const auto spare = freed_.find(bytes);
    return {spare == freed_.end() ? shared_.take(bytes) : freed_.extract(spare).mapped(),
            [this, bytes](void* memory) { freed_.emplace(bytes, memory); }};
}

void ProxyDevice::queue_upload(void* to, std::size_t offset, const void* from, std::size_t bytes) {
    queue_.operations.push_back({.kind = Operation::Kind::upload,
                                 .memory = std::uintptr_t(to) + offset,
                                 .bytes = bytes,
                                 .data = queue_.keep(from, bytes)});
}

void ProxyDevice::queue_download(void* to, const void* from, std::size_t offset,
                                 std::size_t bytes) {
    queue_.operations.push_back({.kind = Operation::Kind::download,
                                 .memory = std::uintptr_t(from) + offset,
                                 .bytes = bytes,
                                 .other = to});
    queue_.downloaded += bytes;
}

// Uploads are copied as they are queued, so only a download can tell that the work is not done.
void ProxyDevice::finish() {
    if (queue_.downloaded > 0) wait_();
}

const void* ProxyDevice::find_kernel(const kernels::Program& program, std::string_view name,
                                     Precision precision) {
    return &shared_.find(program, name, precision);
}

std::size_t ProxyDevice::native_scan_bytes(std::uint32_t count) {
    return shared_.native_scan_bytes(count);
}

std::function<void()> ProxyDevice::record(std::function<void()> work, bool /*small*/) {
    const auto recording = std::make_shared<Queue>();
    with_swapped(queue_, *recording, [&] {
        ++recordings_;
        work();
        --recordings_;
    });
    // What is copied may differ each time.
    const auto copies = [](const Operation& operation) {
        return operation.kind == Operation::Kind::upload ||
               operation.kind == Operation::Kind::download;
    };
    if (std::any_of(recording->operations.begin(), recording->operations.end(), copies))
        return work;

    return [this, recording, work = std::move(work)] {
        if (recordings_ > 0) return work();
        std::vector<Operation>& operations = queue_.operations;
        if (operations.empty() || operations.back().recording != recording)
            operations.push_back({.kind = Operation::Kind::replay, .recording = recording});
        ++operations.back().times;
        queue_.replays = true;
    };
}

void ProxyDevice::queue_clear(void* memory, std::size_t bytes) {
    queue_.operations.push_back(
        {.kind = Operation::Kind::clear, .memory = std::uintptr_t(memory), .bytes = bytes});
}

void ProxyDevice::queue_kernel(const void* kernel, Launch launch, std::span<Argument> arguments) {
    const std::array<std::uint32_t, 2> work{0, launch.items};
    arguments[0] = {work.data(), sizeof work};
    Operation operation{.kind = Operation::Kind::kernel,
                        .kernel = static_cast<const SharedKernel*>(kernel),
                        .launch = launch,
                        .data = queue_.data.size()};
    for (const Argument& argument : arguments) {
        queue_.data.resize(operation.data + kernels::place_in_row(operation.bytes, argument.size));
        queue_.keep(argument.value, argument.size);
        operation.bytes = queue_.data.size() - operation.data;
        if (operation.kernel->lone != nullptr) operation.sizes.push_back(argument.size);
    }
    queue_.operations.push_back(std::move(operation));
}

void ProxyDevice::queue_scan(void* values, std::uint32_t count, void* scratch, std::size_t bytes) {
    queue_.operations.push_back({.kind = Operation::Kind::scan,
                                 .memory = std::uintptr_t(values),
                                 .bytes = count * sizeof(std::uint32_t),
                                 .other = scratch,
                                 .scratch_bytes = bytes});
}

double ProxyDevice::time(const std::function<void()>& /*queue*/) {
    throw std::logic_error("one simulation of a batch cannot be timed");
}

}  // namespace springtide
