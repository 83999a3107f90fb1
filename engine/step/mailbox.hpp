// Carries messages between this rank's device and those of others, most often its two neighbours.
#pragma once

#include <array>
#include <optional>

#include "engine/base/ranks.hpp"
#include "engine/compute/buffer.hpp"

namespace springtide {

// What one kind of exchange has cost a rank.
struct Traffic {
    std::uint64_t bytes = 0;  // sent
    std::uint64_t messages = 0;
    double seconds = 0;  // in which it waited for them, and did nothing else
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

    Mailbox(ComputeDevice& device, const Ranks& ranks, Sides<std::optional<int>> neighbours);

    [[nodiscard]] const std::optional<int>& neighbour(int side) const { return neighbours_[side]; }

    // Gives what the neighbours say in return.
    [[nodiscard]] Sides<std::size_t> swap_counts(Sides<std::size_t> own, Traffic& traffic) const;

    // Has room for so many words. Those for the lower neighbour come first.
    Words& outbox(std::size_t words);
    // It waits for the outbox to be filled, and no longer.
    void send(Sides<std::size_t> going, Sides<std::size_t> coming, Traffic& traffic);
    // The same with any ranks. Their words follow each other in the order of the parcels.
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
        Memory on_host;  // pinned, unless MPI can reach the device's memory
    };

    void make_room(Box& box, std::size_t words) const;
    [[nodiscard]] Parcels parcels_of(Sides<std::size_t> words, Sides<int> order) const;
    [[nodiscard]] Ranks::Requests begin(void* outbox, const Parcels& going, void* inbox,
                                        const Parcels& coming, Traffic& traffic) const;

    ComputeDevice& device_;
    const Ranks& ranks_;
    Sides<std::optional<int>> neighbours_;
    bool direct_;
    Box out_{{device_, 0}, {}};
    Box in_{{device_, 0}, {}};
    std::size_t coming_ = 0;
    Ranks::Requests requests_;
};

}  // namespace springtide
