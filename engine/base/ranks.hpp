// The processes that share one run, and the messages between them. The base class is a process on
// its own, so code that is written for several ranks serves one too.
//
// All but `begin`, `attend`, `end` and `give_up` are collective: every rank must make the same
// calls in the same order. The thread that joined the job keeps one such order. One other thread at
// a time, such as a writer, may keep a second. On rank 0, any of the calls throws InputError or
// RunError once a rank has given up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/in_parallel.hpp"
#include "engine/base/vector.hpp"

namespace springtide {

// Those between two ranks arrive in the order in which they were begun.
struct Message {
    int peer;
    void* data;
    std::size_t bytes;  // A message of none is left out.
};

// Something that a rank holds while it works, and lets go of while it waits for other ranks.
class Turn {
  public:
    Turn() = default;
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    virtual ~Turn() = default;

    // Each does nothing if it was the last to be called.
    virtual void take() = 0;
    virtual void give_way() = 0;
};

class Ranks {
  public:
    using Requests = std::vector<std::uintptr_t>;

    Ranks() = default;
    Ranks(const Ranks&) = delete;
    Ranks& operator=(const Ranks&) = delete;
    virtual ~Ranks() = default;

    static const Ranks& alone();

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] bool several() const { return count_ > 1; }
    // Rank 0 speaks for all, and writes what they all know.
    [[nodiscard]] bool leads() const { return rank_ == 0; }
    // The first of this rank's share of so many things, and the end of it.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> share_of(std::uint64_t things) const;
    // Those that it gets if they are dealt out in turn, which evens out a trend in their cost.
    [[nodiscard]] std::vector<std::size_t> dealt(std::size_t things) const;

    // The data must stay as it is until the end.
    [[nodiscard]] virtual Requests begin(std::span<const Message> sent,
                                         std::span<const Message> received) const;
    virtual void end(Requests& /*requests*/) const {}
    // A long message moves only while both of its ranks call this, or wait.
    virtual void attend(Requests& /*requests*/) const {}
    // Tells rank 0 that this rank will not make the calls that the others are waiting for.
    virtual void give_up(int /*exit_status*/, const std::string& /*message*/) const {}
    // Whether a message's data may lie in a CUDA device's memory.
    [[nodiscard]] virtual bool reaches_cuda() const { return false; }
    // The seconds that its first thread has spent waiting for others.
    [[nodiscard]] virtual double waited() const { return 0; }

    // The first thread holds the turn through `work`, but for its waits.
    void with_turn(Turn& turn, const std::function<void()>& work) const;

    // Whether each rank runs on this one's machine.
    [[nodiscard]] std::vector<bool> on_this_machine() const;

    // Each rank's value, in order of rank.
    template <class Value>
    [[nodiscard]] std::vector<Value> gather(const Value& own) const {
        std::vector<Value> all(count_, own);
        gather_bytes(&own, sizeof own, all.data());
        return all;
    }

    // Gives each rank r the list `to[r]`, and returns those that came, in order of rank.
    template <class Value>
    [[nodiscard]] std::vector<Value> exchange(const std::vector<std::span<const Value>>& to) const {
        std::vector<Message> sent;
        sent.reserve(to.size());
        for (const auto& list : to)
            sent.push_back({int(sent.size()), const_cast<Value*>(list.data()), list.size_bytes()});
        const std::vector<std::size_t> sizes = sizes_to_come(sent);
        std::size_t bytes = 0;
        for (const std::size_t size : sizes) bytes += size;
        std::vector<Value> all;
        reserve_in_parallel(all, bytes / sizeof(Value));
        all.resize(bytes / sizeof(Value));
        deliver(sent, sizes, all.data());
        return all;
    }

    // All ranks' lists, one after another.
    template <class Value>
    [[nodiscard]] std::vector<Value> join(const std::vector<Value>& own) const {
        return exchange(std::vector<std::span<const Value>>(count_, own));
    }

    // The same on rank 0, and nothing on the others.
    template <class Value>
    [[nodiscard]] std::vector<Value> join_on_leader(const std::vector<Value>& own) const {
        std::vector<std::span<const Value>> to(count_);
        to[0] = own;
        return exchange(to);
    }

    // Rank 0's list.
    template <class Value>
    [[nodiscard]] std::vector<Value> broadcast(const std::vector<Value>& own) const {
        return leads() ? join(own) : join(std::vector<Value>());
    }

    [[nodiscard]] std::string broadcast(const std::string& own) const;
    [[nodiscard]] std::vector<std::string> gather_texts(const std::string& own) const;
    [[nodiscard]] bool all_have(const std::string& own) const;

    // Sums are taken in order of rank, so they are the same to the bit on all.
    template <class Value>
    [[nodiscard]] Value sum(const Value& own) const {
        const std::vector<Value> all = gather(own);
        Value total = all[0];
        for (std::size_t k = 1; k < all.size(); ++k) total += all[k];
        return total;
    }
    // That of the ranks before this one.
    [[nodiscard]] std::uint64_t sum_before(std::uint64_t own) const;
    template <class Value>
    [[nodiscard]] Value most(const Value& own) const {
        return std::ranges::max(gather(own));
    }
    template <class Value>
    [[nodiscard]] Value least(const Value& own) const {
        return std::ranges::min(gather(own));
    }
    [[nodiscard]] bool any(bool own) const { return most(int(own)) != 0; }
    [[nodiscard]] Bounds around(const Bounds& own) const;
    void wait_for_all() const { static_cast<void>(any(false)); }

    // Replaces each value by its sum over the ranks, in an order of MPI's choosing. That changes no
    // bit if the values are whole numbers, or if no more than two of them differ from zero.
    virtual void add_up(std::span<float> /*values*/) const {}
    virtual void add_up(std::span<double> /*values*/) const {}

  protected:
    int rank_ = 0;
    int count_ = 1;
    mutable Turn* turn_ = nullptr;

  private:
    // `all` has this rank's bytes in every place already.
    virtual void gather_bytes(const void* /*own*/, std::size_t /*bytes*/, void* /*all*/) const {}
    // Gives the size of the message that each rank has for this one.
    [[nodiscard]] virtual std::vector<std::size_t> sizes_to_come(
        const std::vector<Message>& sent) const {
        return {sent[0].bytes};
    }
    void deliver(std::vector<Message> sent, const std::vector<std::size_t>& sizes, void* all) const;
};

}  // namespace springtide
