#include "engine/compute/batch/merger.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "engine/base/quotient.hpp"
#include "engine/compute/batch/transfer.hpp"
#include "kernels/backends/batch_rows.hpp"

namespace springtide {
namespace {

using Kind = Operation::Kind;

// The batched scan has one work-group for each array, so longer arrays use the back end's own scan.
constexpr std::size_t longest_scan_in_rows = 1U << 20U;  // bytes
// Queues are run in sets with about this much data, so that the staging buffers stay small and in
// the cache even when every simulation transfers its whole state.
constexpr std::size_t staged_at_once = 1U << 22U;  // bytes
// About how much each thread copies or clears in the transfer kernel.
constexpr std::size_t moved_by_a_thread = 64;  // bytes

std::size_t whole_rows(std::size_t bytes) {
    return rounded_up_quotient(bytes, kernels::row_alignment) * kernels::row_alignment;
}

// Only launches of the same size merge, so a kernel sees the grid that it would see alone.
std::size_t groups_for(const Operation& operation) {
    if (operation.kind == Kind::scan) return std::size_t(operation.bytes <= longest_scan_in_rows);
    if (operation.kind != Kind::kernel || operation.kernel->lone != nullptr) return 0;
    return rounded_up_quotient(operation.launch.threads(), operation.kernel->in_rows.group_size);
}

}  // namespace

Merger::Box::Box(ComputeDevice& opened)
    : device(opened),
      size(staged_at_once + staged_at_once / 2),
      pinned(device.allocate_pinned(size)),
      memory(device.allocate(size)) {}

std::size_t Merger::Box::take(std::size_t bytes) {
    const std::size_t end = used + whole_rows(bytes);
    if (end > size) {
        Memory larger = device.allocate_pinned(2 * end);
        std::memcpy(larger.get(), host(), used);
        pinned = std::move(larger);
        memory = device.allocate(2 * end);
        size = 2 * end;
    }
    return std::exchange(used, end);
}

void Merger::run(const std::vector<Queue*>& queues) {
    std::vector<Cursor> cursors;
    std::size_t bytes = 0;
    for (const Queue* queue : queues) {
        cursors.push_back({queue});
        bytes += queue->data.size() + queue->downloaded;
        if (bytes < staged_at_once && queue != queues.back()) continue;
        run_together(std::exchange(cursors, {}));
        bytes = 0;
    }
}

void Merger::run_together(std::vector<Cursor> cursors) {
    inbox_.used = outbox_.used = 0;
    deliveries_.clear();
    const std::vector<Merged> list = merge(std::move(cursors));

    ComputeDevice& device = shared_.device;
    device.queue_upload(inbox_.memory.get(), 0, inbox_.host(), inbox_.used);
    launch(list, 0);
    if (outbox_.used > 0)
        device.queue_download(outbox_.host(), outbox_.memory.get(), 0, outbox_.used);
    device.finish();
    for (const Delivery& delivery : deliveries_)
        std::memcpy(delivery.to, outbox_.host() + delivery.staged, delivery.bytes);
}

// At each iteration, the queue with the most operations left picks the next one, and every queue
// whose next operation matches advances with it. Queues that differ by an extra operation are
// thereby realigned.
auto Merger::merge(std::vector<Cursor> cursors) -> std::vector<Merged> {
    std::vector<Merged> list;
    std::vector<Cursor> alike;
    while (true) {
        std::erase_if(cursors, [](const Cursor& cursor) { return cursor.left() == 0; });
        if (cursors.empty()) return list;
        const Cursor longest = std::ranges::max(cursors, {}, &Cursor::left);
        const Operation& leader = longest.operation();
        alike.clear();
        for (Cursor& cursor : cursors) {
            const Operation& next = cursor.operation();
            if (next.kind != leader.kind || next.kernel != leader.kernel) continue;
            cursor.groups = groups_for(next);
            alike.push_back(cursor);
            ++cursor.index;
        }
        if (!std::ranges::is_sorted(alike, {}, &Cursor::groups))
            std::ranges::stable_sort(alike, {}, &Cursor::groups);
        for (auto first = alike.begin(); first != alike.end();) {
            const auto last = std::ranges::upper_bound(alike, first->groups, {}, &Cursor::groups);
            list.push_back(merge_alike({first, last}));
            first = last;
        }
    }
}

auto Merger::merge_alike(std::span<const Cursor> rows) -> Merged {
    Merged merged{.rows = {rows.begin(), rows.end()}, .groups = rows.front().groups};
    const Kind kind = rows.front().operation().kind;
    if (kind == Kind::replay) {
        for (Cursor& row : merged.rows)
            row = {row.operation().recording.get(), row.operation().times};
        std::ranges::stable_sort(merged.rows, std::greater(), &Cursor::times);
        merged.body = merge(merged.rows);
    } else if (kind == Kind::kernel) {
        if (merged.groups > 0) stage_arguments(merged);
    } else if (kind != Kind::scan || merged.groups > 0) {
        stage_transfers(merged);
    }
    return merged;
}

void Merger::stage_arguments(Merged& merged) {
    const Operation& any = merged.rows.front().operation();
    merged.kernel = any.kernel->in_rows;
    merged.stride = whole_rows(any.bytes);
    merged.first = inbox_.take(merged.stride * merged.rows.size());
    std::byte* to = inbox_.host() + merged.first;
    for (const Cursor& row : merged.rows) {
        std::memcpy(to, row.queue->data.data() + row.operation().data, any.bytes);
        to += merged.stride;
    }
}

void Merger::stage_transfers(Merged& merged) {
    const Kind kind = merged.rows.front().operation().kind;
    merged.kernel = kind == Kind::scan ? shared_.rows.find_scanner() : shared_.rows.find_mover();
    merged.stride = sizeof(Transfer);
    merged.first = inbox_.take(merged.stride * merged.rows.size());
    const std::uintptr_t origin = shared_.origin();
    std::size_t longest = 1;
    for (std::size_t k = 0; k < merged.rows.size(); ++k) {
        const Operation& operation = merged.rows[k].operation();
        Transfer transfer{operation.memory - origin, 0, operation.bytes,
                          kind == Kind::scan ? Transfer::scan : Transfer::clear};
        if (kind == Kind::upload) {
            transfer.kind = Transfer::upload;
            transfer.staged = inbox_.take(operation.bytes);
            std::memcpy(inbox_.host() + transfer.staged,
                        merged.rows[k].queue->data.data() + operation.data, operation.bytes);
        } else if (kind == Kind::download) {
            transfer.kind = Transfer::download;
            transfer.staged = outbox_.take(operation.bytes);
            deliveries_.push_back({operation.other, transfer.staged, operation.bytes});
        }
        std::memcpy(inbox_.host() + merged.first + k * sizeof transfer, &transfer, sizeof transfer);
        longest = std::max(longest, operation.bytes);
    }
    if (kind != Kind::scan)
        merged.groups = rounded_up_quotient(longest, moved_by_a_thread * merged.kernel.group_size);
}

void Merger::launch(const std::vector<Merged>& list, std::size_t repeat) {
    for (const Merged& merged : list) {
        const auto end = std::ranges::partition_point(
            merged.rows, [&](const Cursor& row) { return row.times > repeat; });
        if (end == merged.rows.begin()) continue;
        if (merged.kernel.handle != nullptr) {
            shared_.rows.queue_rows(merged.kernel.handle,
                                    {shared_.arena(), inbox_.memory.get(), outbox_.memory.get(),
                                     merged.first, std::uint32_t(merged.stride), merged.groups,
                                     std::size_t(end - merged.rows.begin())});
            ++launches_;
        } else if (!merged.body.empty()) {
            for (std::size_t k = 0; k < merged.rows.front().times; ++k) launch(merged.body, k);
        } else {
            for (auto row = merged.rows.begin(); row != end && row->left() > 0; ++row)
                launch_alone(*row);
        }
    }
}

void Merger::launch_alone(const Cursor& row) {
    const Operation& operation = row.operation();
    ++launches_;
    if (operation.kind == Kind::scan) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the host never follows it.
        shared_.device.native_scan(reinterpret_cast<void*>(operation.memory),
                                   std::uint32_t(operation.bytes / sizeof(std::uint32_t)),
                                   operation.other, operation.scratch_bytes);
        return;
    }
    std::vector<Argument> arguments;
    arguments.reserve(operation.sizes.size());
    std::size_t end = 0;
    for (const std::size_t size : operation.sizes) {
        const std::size_t place = kernels::place_in_row(end, size);
        arguments.push_back({row.queue->data.data() + operation.data + place, size});
        end = place + size;
    }
    shared_.device.launch(operation.kernel->name.c_str(), operation.kernel->lone, operation.launch,
                          arguments);
}

}  // namespace springtide
