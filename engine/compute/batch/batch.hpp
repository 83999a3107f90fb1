// Runs many small jobs on one device as if they were one large job. Each job is ordinary code that
// runs in a fiber, on a ProxyDevice that only queues its operations. Once all jobs are waiting for
// results, a round merges their queues and runs them on the real device.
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

    // Returns the exception, if any, that each job threw. It is ArenaFull if the jobs together
    // needed more than `bytes`. A failure of the device ends all jobs, and is thrown. A job may
    // move to another thread whenever it waits for its device. Any thread may call this, but only
    // one at a time.
    std::vector<std::exception_ptr> run(std::size_t count, std::size_t bytes, const Job& job);

    // The number of launches on the real device so far.
    [[nodiscard]] std::uint64_t launches() const { return merger_.launches(); }

  private:
    BatchArena shared_;
    Merger merger_{shared_};
    std::size_t threads_;
};

}  // namespace springtide
