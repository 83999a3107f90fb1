#include "engine/step/mailbox.hpp"

namespace springtide {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint32_t);

// Two ranks on a periodic axis are each other's neighbour twice. What one sends down comes to the
// other from above, so they receive in the opposite order of sides.
constexpr Mailbox::Sides<int> sending_order{0, 1};
constexpr Mailbox::Sides<int> receiving_order{1, 0};

std::size_t words_in(const Mailbox::Parcels& parcels) {
    std::size_t words = 0;
    for (const Mailbox::Parcel& parcel : parcels) words += parcel.words;
    return words;
}

std::vector<Message> messages_of(const Mailbox::Parcels& parcels, void* box) {
    std::vector<Message> messages;
    for (auto* place = static_cast<std::uint32_t*>(box); const auto& [peer, words] : parcels) {
        if (words > 0) messages.push_back({peer, place, words * word_bytes});
        place += words;
    }
    return messages;
}

}  // namespace

Mailbox::Mailbox(ComputeDevice& device, const Ranks& ranks, Sides<std::optional<int>> neighbours)
    : device_(device),
      ranks_(ranks),
      neighbours_(neighbours),
      direct_(device.info().backend == Backend::cpu ||
              (device.info().backend == Backend::cuda && ranks.reaches_cuda())) {}

auto Mailbox::parcels_of(Sides<std::size_t> words, Sides<int> order) const -> Parcels {
    Parcels parcels;
    for (const int side : order) {
        if (neighbours_[side]) parcels.push_back({*neighbours_[side], words[side]});
    }
    return parcels;
}

Ranks::Requests Mailbox::begin(void* outbox, const Parcels& going, void* inbox,
                               const Parcels& coming, Traffic& traffic) const {
    const std::vector<Message> sent = messages_of(going, outbox);
    traffic.bytes += words_in(going) * word_bytes;
    traffic.messages += sent.size();
    return ranks_.begin(sent, messages_of(coming, inbox));
}

auto Mailbox::swap_counts(Sides<std::size_t> own, Traffic& traffic) const -> Sides<std::size_t> {
    Sides<std::uint32_t> going{std::uint32_t(own[0]), std::uint32_t(own[1])};
    Sides<std::uint32_t> coming{};
    Ranks::Requests requests =
        begin(&going[neighbours_[0] ? 0 : 1], parcels_of({1, 1}, sending_order),
              &coming[neighbours_[1] ? 0 : 1], parcels_of({1, 1}, receiving_order), traffic);
    ranks_.end(requests);
    return {coming[1], coming[0]};
}

void Mailbox::make_room(Box& box, std::size_t words) const {
    if (words <= box.words.size()) return;
    device_.finish();
    box.words = {device_, words + words / 4};
    if (!direct_) box.on_host = device_.allocate_pinned(box.words.bytes());
}

auto Mailbox::outbox(std::size_t words) -> Words& {
    make_room(out_, words);
    return out_.words;
}

void Mailbox::send(Sides<std::size_t> going, Sides<std::size_t> coming, Traffic& traffic) {
    send_parcels(parcels_of(going, sending_order), parcels_of(coming, receiving_order), traffic);
}

void Mailbox::send_parcels(const Parcels& going, const Parcels& coming, Traffic& traffic) {
    coming_ = words_in(coming);
    make_room(in_, coming_);
    if (const std::size_t words = words_in(going); !direct_ && words > 0)
        device_.queue_download(out_.on_host.get(), out_.words.handle(), 0, words * word_bytes);
    device_.finish();
    const auto place_of = [&](const Box& box) {
        return direct_ ? box.words.handle() : box.on_host.get();
    };
    requests_ = begin(place_of(out_), going, place_of(in_), coming, traffic);
}

auto Mailbox::receive() -> const Words& {
    ranks_.end(requests_);
    if (!direct_ && coming_ > 0)
        device_.queue_upload(in_.words.handle(), 0, in_.on_host.get(), coming_ * word_bytes);
    return in_.words;
}

}  // namespace springtide
