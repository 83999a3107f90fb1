// Carries messages between this rank's device and those of others, most often its two neighbours.
#pragma once

#include <array>
#include <optional>

#include "engine/step/peer_memory.hpp"

namespace springtide {

// What one kind of exchange has cost a rank.
struct Traffic {
    std::uint64_t bytes = 0;  // sent
    std::uint64_t messages = 0;
    double seconds = 0;  // in which it waited for them, and did nothing else

    void operator+=(const Traffic& more) {
        bytes += more.bytes;
        messages += more.messages;
        seconds += more.seconds;
    }
};

class Mailbox {
  public:
    using Words = Buffer<std::uint32_t>;
    // For the lower neighbour and the upper one.
    template <class Value>
    using Sides = std::array<Value, 2>;

    struct Parcel {
        int peer;
        std::size_t words;
    };
    using Parcels = std::vector<Parcel>;

    // It is collective.
    Mailbox(ComputeDevice& device, const Ranks& ranks, Sides<std::optional<int>> neighbours);

    [[nodiscard]] const std::optional<int>& neighbour(int side) const { return neighbours_[side]; }

    // Whether every neighbour reads the messages straight from this rank's GPU.
    [[nodiscard]] bool all_are_near() const;

    // Gives what the neighbours say in return.
    [[nodiscard]] Sides<std::size_t> swap_counts(Sides<std::size_t> own, Traffic& traffic) const;

    // Has room for so many words. Those for the lower neighbour come first.
    Words& outbox(std::size_t words);
    // It waits for the outbox to be filled, and no longer.
    void send(Sides<std::size_t> going, Sides<std::size_t> coming, Traffic& traffic);
    // The same with any ranks, for a mailbox that has no neighbours. Their words follow each other
    // in the order of the parcels.
    void send_parcels(const Parcels& going, const Parcels& coming, Traffic& traffic);
    // Queues work that does not need what is coming, and keeps the messages moving.
    void meanwhile(const std::function<void()>& work) {
        device_.attending([&] { ranks_.attend(requests_); }, work);
    }
    // Waits for what is coming. Of the two neighbours' words, those of the upper come first.
    const Words& receive();

  private:
    struct Box {
        Words words;
        Memory on_host{};  // pinned, unless MPI can reach the device's memory
        ComputeDevice::Token token{};
        std::optional<Words> outgrown{};  // A neighbour may not yet have given it back.
    };

    void make_room(Box& box, std::size_t words, bool lends) const;
    [[nodiscard]] Parcels parcels_of(Sides<std::size_t> words, Sides<int> order) const;
    [[nodiscard]] std::vector<Message> messages_of(const Parcels& parcels, const Box& box,
                                                   Sides<PeerMemory::Slip>& slips) const;

    ComputeDevice& device_;
    const Ranks& ranks_;
    Sides<std::optional<int>> neighbours_;
    bool direct_;
    PeerMemory peers_;
    // Those that are lent take turns. A neighbour has read one by the time that it sends its next
    // message, so that is when the one before may be filled again.
    std::array<Box, 2> out_{Box{{device_, 0}}, Box{{device_, 0}}};
    int filled_ = 0;
    Box in_{{device_, 0}};
    Sides<PeerMemory::Slip> slips_out_{}, slips_in_{};
    Parcels coming_;
    Ranks::Requests requests_;
};

}  // namespace springtide
