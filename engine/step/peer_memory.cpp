#include "engine/step/peer_memory.hpp"

#include <random>

#include "engine/base/errors.hpp"

namespace springtide {

PeerMemory::PeerMemory(ComputeDevice& device, const Ranks& ranks,
                       std::span<const std::optional<int>> neighbours)
    : device_(device) {
    struct Offer {
        std::optional<ComputeDevice::Token> token;
        std::uint32_t word;  // what the memory holds
    };
    Buffer<std::uint32_t> lent(device, device.info().gpu ? block : 1);
    Buffer<std::uint32_t> copy(device, 1);
    const Offer own{device.lend(lent.handle()), std::random_device()()};
    lent.upload({own.word});
    const std::vector<Offer> offers = ranks.gather(own);
    const std::vector<bool> here = ranks.on_this_machine();
    const auto can_read = [&](int peer) {
        const auto& [token, word] = offers[peer];
        const Memory memory = here[peer] && token ? device.borrow(*token) : nullptr;
        if (!memory) return false;
        device.queue_upload(copy.handle(), 0, memory.get(), sizeof word);
        return copy.at(0) == word;
    };
    using Pair = std::array<int, 2>;  // a reader, and the rank that it has read
    std::vector<Pair> read;
    for (const std::optional<int>& peer : neighbours) {
        if (peer && can_read(*peer)) read.push_back({ranks.rank(), *peer});
    }
    const std::vector<Pair> all = ranks.join(read);
    for (const auto& [reader, peer] : read) {
        if (std::ranges::count(all, Pair{peer, reader}) > 0) peers_.push_back(peer);
    }
}

const void* PeerMemory::find(int peer, int outbox, const Slip& slip) {
    Loan& loan = loans_[{peer, outbox}];
    if (!loan.memory || loan.token != slip.token) {
        loan.memory.reset();
        loan = {slip.token, device_.borrow(slip.token)};
    }
    if (!loan.memory) throw RunError("A rank can no longer read the GPU of its neighbour.");
    return static_cast<const char*>(loan.memory.get()) + slip.offset;
}

}  // namespace springtide
