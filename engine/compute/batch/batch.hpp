// Runs many small jobs on one device as if they were one large job. Each is ordinary code on a
// device of its own, which only lists what it is asked to do. Once all are waiting, a round does
// their work together.
#pragma once

#include <exception>

#include "engine/compute/batch/merger.hpp"

namespace springtide {

bool can_batch(ComputeDevice& device, Precision precision);

class Batch {
  public:
    using Job = std::function<void(std::size_t index, ComputeDevice& device)>;

    // `threads` share the jobs' work on the host, where there is enough of it.
    Batch(ComputeDevice& device, std::size_t threads) : shared_(device), threads_(threads) {}

    // Gives what each job threw, which is ArenaFull if they needed more than `bytes` together. A
    // failure of the device ends them all, and is thrown. A job may move between threads whenever
    // it waits for its device. Any one thread at a time may call this.
    std::vector<std::exception_ptr> run(std::size_t count, std::size_t bytes, const Job& job);

    // Of the real device, so far.
    [[nodiscard]] std::uint64_t launches() const { return merger_.launches(); }

  private:
    BatchArena shared_;
    Merger merger_{shared_};
    std::size_t threads_;
};

}  // namespace springtide
