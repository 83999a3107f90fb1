// Lets neighbours on one machine copy messages straight from each other's GPUs, with any MPI. The
// sender lends its outbox, and MPI carries only a slip that says where the message lies.
#pragma once

#include <map>

#include "engine/base/ranks.hpp"
#include "engine/compute/buffer.hpp"

namespace springtide {

class PeerMemory {
  public:
    struct Slip {
        ComputeDevice::Token token;
        std::size_t offset;  // bytes
    };

    // CUDA lends whole blocks of this many words, so an outbox should be made of such.
    static constexpr std::size_t block = 1U << 19U;

    // It is collective, and tries a copy between each pair of neighbours.
    PeerMemory(ComputeDevice& device, const Ranks& ranks,
               std::span<const std::optional<int>> neighbours);

    // The neighbour gives the same answer about this rank.
    [[nodiscard]] bool reaches(int peer) const { return std::ranges::count(peers_, peer) > 0; }
    [[nodiscard]] bool reaches_any() const { return !peers_.empty(); }

    // The message in one of a peer's two outboxes, for queue_upload(). If the peer has replaced
    // that outbox, this gives the old one back.
    const void* find(int peer, int outbox, const Slip& slip);

  private:
    struct Loan {
        ComputeDevice::Token token{};
        Memory memory;
    };

    ComputeDevice& device_;
    std::vector<int> peers_;
    std::map<std::pair<int, int>, Loan> loans_;
};

}  // namespace springtide
