// Runs many simulations' queues together. Matching operations become one launch, and all their
// uploads and downloads are combined into one transfer each way.
#pragma once

#include "engine/compute/batch/arena.hpp"

namespace springtide {

class Merger {
  public:
    explicit Merger(BatchArena& shared) : shared_(shared) {}

    // Each queue is done in its own order. This waits until the downloads have arrived.
    void run(const std::vector<Queue*>& queues);

    [[nodiscard]] std::uint64_t launches() const { return launches_; }

  private:
    // A position in a queue. `times` is how often the queue is replayed.
    struct Cursor {
        const Queue* queue;
        std::size_t times = 1;
        std::size_t index = 0;
        std::size_t groups = 0;  // work-groups that the operation at `index` needs

        [[nodiscard]] const Operation& operation() const { return queue->operations[index]; }
        [[nodiscard]] std::size_t left() const { return queue->operations.size() - index; }
    };

    // One merged launch or, if `body` is not empty, a merged replay of recorded queues.
    struct Merged {
        std::vector<Cursor> rows;  // those with the most times first
        RowKernel kernel = {};     // with none, each row is launched on its own
        std::size_t groups = 0;
        std::size_t first = 0;
        std::size_t stride = 0;
        std::vector<Merged> body = {};
    };

    struct Delivery {
        void* to;
        std::size_t staged;
        std::size_t bytes;
    };

    // A staging buffer on the device and its pinned copy on the host, which grow as needed.
    struct Box {
        explicit Box(ComputeDevice& opened);

        // Reserves `bytes` and returns their offset. It may invalidate pointers from host().
        std::size_t take(std::size_t bytes);
        [[nodiscard]] std::byte* host() const { return static_cast<std::byte*>(pinned.get()); }

        ComputeDevice& device;
        std::size_t size;
        std::size_t used = 0;
        Memory pinned;
        Memory memory;
    };

    void run_together(std::vector<Cursor> cursors);
    std::vector<Merged> merge(std::vector<Cursor> cursors);
    Merged merge_alike(std::span<const Cursor> rows);
    void stage_arguments(Merged& merged);
    void stage_transfers(Merged& merged);
    void launch(const std::vector<Merged>& list, std::size_t repeat);
    void launch_alone(const Cursor& row);

    BatchArena& shared_;
    Box inbox_{shared_.device};
    Box outbox_{shared_.device};
    std::vector<Delivery> deliveries_;
    std::uint64_t launches_ = 0;
};

}  // namespace springtide
