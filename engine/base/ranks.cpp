#include "engine/base/ranks.hpp"

#include <sys/utsname.h>

#include <numeric>
#include <utility>

namespace springtide {

const Ranks& Ranks::alone() {
    static const Ranks only;
    return only;
}

std::pair<std::uint64_t, std::uint64_t> Ranks::share_of(std::uint64_t things) const {
    return {things * rank_ / count_, things * (rank_ + 1) / count_};
}

std::vector<std::size_t> Ranks::dealt(std::size_t things) const {
    std::vector<std::size_t> own;
    for (std::size_t k = rank_; k < things; k += count_) own.push_back(k);
    return own;
}

Ranks::Requests Ranks::begin(std::span<const Message> /*sent*/,
                             std::span<const Message> /*received*/) const {
    return {};
}

void Ranks::deliver(std::vector<Message> sent, const std::vector<std::size_t>& sizes,
                    void* all) const {
    std::vector<Message> received;
    received.reserve(sizes.size());
    for (auto* place = static_cast<char*>(all); const std::size_t size : sizes) {
        received.push_back({int(received.size()), place, size});
        place += size;
    }
    if (sizes[rank_] > 0) std::memcpy(received[rank_].data, sent[rank_].data, sizes[rank_]);
    sent[rank_].bytes = received[rank_].bytes = 0;
    Requests requests = begin(sent, received);
    end(requests);
}

std::string Ranks::broadcast(const std::string& own) const {
    const std::vector<char> text = broadcast(std::vector(own.begin(), own.end()));
    return {text.begin(), text.end()};
}

std::vector<std::string> Ranks::gather_texts(const std::string& own) const {
    const std::vector<char> all = join(std::vector(own.begin(), own.end()));
    std::vector<std::string> texts;
    for (const char* text = all.data(); const std::size_t size : gather(own.size())) {
        texts.emplace_back(text, size);
        text += size;
    }
    return texts;
}

std::uint64_t Ranks::sum_before(std::uint64_t own) const {
    const std::vector<std::uint64_t> all = gather(own);
    return std::accumulate(all.begin(), all.begin() + rank_, std::uint64_t{0});
}

Bounds Ranks::around(const Bounds& own) const {
    Bounds all;
    for (const Bounds& one : gather(own)) all.extend(one);
    return all;
}

bool Ranks::all_have(const std::string& own) const {
    return std::ranges::count(gather_texts(own), own) == count_;
}

std::vector<bool> Ranks::on_this_machine() const {
    utsname own{};
    uname(&own);
    std::vector<bool> here;
    for (const std::string& name : gather_texts(own.nodename)) here.push_back(name == own.nodename);
    return here;
}

void Ranks::with_turn(Turn& turn, const std::function<void()>& work) const {
    turn_ = &turn;
    turn.take();
    try {
        work();
    } catch (...) {
        std::exchange(turn_, nullptr)->give_way();
        throw;
    }
    std::exchange(turn_, nullptr)->give_way();
}

}  // namespace springtide
