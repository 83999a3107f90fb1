#include "engine/step/mailbox.hpp"

#include <utility>

#include "engine/base/errors.hpp"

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

// Calls visit(its index, its peer, its offset in the box, its bytes) for each parcel.
template <class Visit>
void for_each_parcel(const Mailbox::Parcels& parcels, Visit visit) {
    for (std::size_t k = 0, offset = 0; const auto& [peer, words] : parcels) {
        visit(k++, peer, offset, words * word_bytes);
        offset += words * word_bytes;
    }
}

char* at_offset(void* memory, std::size_t offset) { return static_cast<char*>(memory) + offset; }

}  // namespace

Mailbox::Mailbox(ComputeDevice& device, const Ranks& ranks, Sides<std::optional<int>> neighbours)
    : device_(device),
      ranks_(ranks),
      neighbours_(neighbours),
      direct_(device.info().backend == Backend::cpu ||
              (device.info().backend == Backend::cuda && ranks.reaches_cuda())),
      peers_(device, ranks, neighbours_) {}

bool Mailbox::all_are_near() const {
    return peers_.reaches_any() && std::ranges::all_of(neighbours_, [&](std::optional<int> peer) {
               return !peer || peers_.reaches(*peer);
           });
}

auto Mailbox::parcels_of(Sides<std::size_t> words, Sides<int> order) const -> Parcels {
    Parcels parcels;
    for (const int side : order) {
        if (neighbours_[side]) parcels.push_back({*neighbours_[side], words[side]});
    }
    return parcels;
}

auto Mailbox::swap_counts(Sides<std::size_t> own, Traffic& traffic) const -> Sides<std::size_t> {
    Sides<std::size_t> theirs{};
    const auto messages = [&](Sides<std::size_t>& counts, Sides<int> order) {
        std::vector<Message> list;
        for (const int side : order) {
            if (const std::optional<int> peer = neighbours_[side])
                list.push_back({*peer, &counts[side], sizeof counts[side]});
        }
        return list;
    };
    const std::vector<Message> sent = messages(own, sending_order);
    traffic.bytes += sent.size() * sizeof own[0];
    traffic.messages += sent.size();
    Ranks::Requests requests = ranks_.begin(sent, messages(theirs, receiving_order));
    ranks_.end(requests);
    return theirs;
}

void Mailbox::make_room(Box& box, std::size_t words, bool lends) const {
    box.outgrown.reset();
    if (words <= box.words.size()) return;
    device_.finish();
    const std::size_t unit = lends ? PeerMemory::block : 1;
    Words old = std::exchange(box.words, {device_, (words + words / 4 + unit - 1) / unit * unit});
    if (!direct_ && !all_are_near()) box.on_host = device_.allocate_pinned(box.words.bytes());
    if (!lends) return;
    box.outgrown = std::move(old);
    const std::optional<ComputeDevice::Token> token = device_.lend(box.words.handle());
    if (!token) throw RunError("A rank can no longer let its neighbours read its GPU.");
    box.token = *token;
}

auto Mailbox::outbox(std::size_t words) -> Words& {
    const bool lends = peers_.reaches_any();
    if (lends) filled_ = 1 - filled_;
    make_room(out_[filled_], std::max<std::size_t>(words, 1), lends);
    return out_[filled_].words;
}

void Mailbox::send(Sides<std::size_t> going, Sides<std::size_t> coming, Traffic& traffic) {
    send_parcels(parcels_of(going, sending_order), parcels_of(coming, receiving_order), traffic);
}

// A slip goes even for an empty parcel, since it also says that the last one has been read.
std::vector<Message> Mailbox::messages_of(const Parcels& parcels, const Box& box,
                                          Sides<PeerMemory::Slip>& slips) const {
    std::vector<Message> messages;
    void* const place = direct_ ? box.words.handle() : box.on_host.get();
    for_each_parcel(parcels, [&](std::size_t k, int peer, std::size_t offset, std::size_t bytes) {
        if (peers_.reaches(peer)) {
            slips[k] = {box.token, offset};
            messages.push_back({peer, &slips[k], sizeof slips[k]});
        } else if (bytes > 0) {
            messages.push_back({peer, at_offset(place, offset), bytes});
        }
    });
    return messages;
}

void Mailbox::send_parcels(const Parcels& going, const Parcels& coming, Traffic& traffic) {
    coming_ = coming;
    make_room(in_, words_in(coming), false);
    const Box& out = out_[filled_];
    for_each_parcel(going, [&](std::size_t /*k*/, int peer, std::size_t offset, std::size_t bytes) {
        if (!direct_ && !peers_.reaches(peer) && bytes > 0)
            device_.queue_download(at_offset(out.on_host.get(), offset), out.words.handle(), offset,
                                   bytes);
    });
    device_.finish();
    const std::vector<Message> sent = messages_of(going, out, slips_out_);
    traffic.bytes += words_in(going) * word_bytes;
    traffic.messages += sent.size();
    requests_ = ranks_.begin(sent, messages_of(coming, in_, slips_in_));
}

auto Mailbox::receive() -> const Words& {
    ranks_.end(requests_);
    for_each_parcel(coming_, [&](std::size_t k, int peer, std::size_t offset, std::size_t bytes) {
        const bool near = peers_.reaches(peer);
        if (direct_ && !near) return;
        const void* const from =
            near ? peers_.find(peer, filled_, slips_in_[k]) : at_offset(in_.on_host.get(), offset);
        if (bytes > 0) device_.queue_upload(in_.words.handle(), offset, from, bytes);
    });
    return in_.words;
}

}  // namespace springtide
