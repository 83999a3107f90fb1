// The work that one simulation of a batch has asked for, and that has not been done yet.
#pragma once

#include <vector>

#include "engine/compute/batch/row_device.hpp"

namespace springtide {

// A kernel, as all of a batch share it.
struct SharedKernel {
    std::string name;
    RowKernel in_rows;
    const void* lone = nullptr;  // if it has no batched form
};

struct Queue;

struct Operation {
    enum class Kind { kernel, clear, upload, download, scan, replay };

    Kind kind;
    const SharedKernel* kernel = nullptr;
    Launch launch{0};
    std::uintptr_t memory = 0;  // what is cleared, copied or scanned
    std::size_t bytes = 0;      // of that, or of a kernel's row
    std::size_t data = 0;       // where the queue has that row, or what is to be uploaded
    void* other = nullptr;      // where a download goes, or a scan's scratch memory
    std::size_t scratch_bytes = 0;
    std::vector<std::size_t> sizes = {};  // of the arguments of a kernel that has no batched form
    std::shared_ptr<const Queue> recording = nullptr;
    std::size_t times = 0;  // that it is replayed
};

struct Queue {
    std::vector<Operation> operations;
    std::vector<std::byte> data;
    std::size_t downloaded = 0;  // bytes
    bool replays = false;

    // Appends bytes to `data`, and returns their offset.
    std::size_t keep(const void* from, std::size_t bytes) {
        const auto* const first = static_cast<const std::byte*>(from);
        data.insert(data.end(), first, first + bytes);
        return data.size() - bytes;
    }

    void clear() {
        operations.clear();
        data.clear();
        downloaded = 0;
        replays = false;
    }
};

}  // namespace springtide
