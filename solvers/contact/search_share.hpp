// How ranks divide the search for contact. They take its features and points in turn, a block at a
// time, so each has a part of wherever things touch. Every rank then gets the sum of all the loads.
#pragma once

#include "engine/base/ranks.hpp"

namespace springtide {

class SearchShare {
  public:
    explicit SearchShare(const Ranks& of) : ranks(of) {}

    [[nodiscard]] int owner_of(std::size_t item) const { return int(item / block % ranks.count()); }
    [[nodiscard]] bool owns(std::size_t item) const { return owner_of(item) == ranks.rank(); }
    // From an item's index among this rank's to that among all, and back.
    [[nodiscard]] std::size_t among_all(std::size_t own) const {
        return (own / block * ranks.count() + ranks.rank()) * block + own % block;
    }
    [[nodiscard]] std::size_t among_own(std::size_t item) const {
        return item / block / ranks.count() * block + item % block;
    }

    // Each item has `width` values.
    template <class Value>
    [[nodiscard]] std::vector<Value> own_of(std::vector<Value> all, std::size_t width = 1) const {
        if (!ranks.several()) return all;
        std::vector<Value> own;
        for (std::size_t k = 0; k < all.size(); ++k) {
            if (owns(k / width)) own.push_back(all[k]);
        }
        return own;
    }
    // The reverse, which is collective.
    template <class Value>
    [[nodiscard]] std::vector<Value> all_of(std::vector<Value> own, std::size_t width) const {
        if (!ranks.several()) return own;
        std::vector<std::uint64_t> next = ranks.gather(ranks.sum_before(own.size()));
        const std::vector<Value> joined = ranks.join(own);
        std::vector<Value> all(joined.size());
        for (std::size_t k = 0; k < all.size(); ++k) all[k] = joined[next[owner_of(k / width)]++];
        return all;
    }

    const Ranks& ranks;  // It is one alone if each rank does the whole search.

  private:
    static constexpr std::size_t block = 256;
};

}  // namespace springtide
