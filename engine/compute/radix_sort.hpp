// A stable sort of 32-bit keys with their values, on a device.
#pragma once

#include "engine/compute/kernel.hpp"
#include "kernels/sorting/source.hpp"

namespace springtide {

class RadixSort {
  public:
    using Words = Buffer<std::uint32_t>;

    struct Pairs {
        Words& keys;
        Words& values;
    };

    // For up to so many pairs.
    RadixSort(ComputeDevice& device, std::size_t most);

    // Sorts the first `count` pairs in place. It overwrites as many in `spare`.
    void operator()(std::size_t count, Pairs pairs, Pairs spare);

    // Sorts the indices of the first `count` rows, into `pairs.values`, by the word that lies
    // `key_offset` bytes into each row.
    template <class Row>
    void find_order(std::size_t count, const Buffer<Row>& rows, std::size_t key_offset, Pairs pairs,
                    Pairs spare) {
        take_keys_(count, words_in<Row>, std::uint32_t(key_offset / sizeof(std::uint32_t)),
                   rows.template as<std::uint32_t>(), pairs.keys, pairs.values);
        (*this)(count, pairs, spare);
    }

    // Row k of the result becomes row `order[k]`, for the first `count`.
    template <class Row>
    void gather(std::size_t count, const Words& order, const Buffer<Row>& rows,
                Buffer<Row>& result) const {
        Words words = result.template as<std::uint32_t>();
        gather_rows_(count, words_in<Row>, order, rows.template as<std::uint32_t>(), words);
    }

  private:
    using S = kernels::SortingSource;

    template <class Row>
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a row may be a single word.
    static constexpr std::uint32_t words_in = sizeof(Row) / sizeof(std::uint32_t);

    [[nodiscard]] S::RadixPass pass_for(std::size_t count) const;

    ComputeDevice& device_;
    Kernel<decltype(S::take_keys)> take_keys_;
    Kernel<decltype(S::gather_rows)> gather_rows_;
    bool in_tiles_;  // It takes the kernels of kernels/sorting/radix_tiles.h.
    Kernel<decltype(S::count_digits)> count_digits_;
    Kernel<decltype(S::scan_digits)> scan_digits_;
    Kernel<decltype(S::scatter_by_digit)> scatter_by_digit_;
    std::size_t most_runs_;
    Buffer<std::uint8_t> scratch_;  // of the back end's own sort, if it has one
    Words counts_, totals_;
};

}  // namespace springtide
