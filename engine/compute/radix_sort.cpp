#include "engine/compute/radix_sort.hpp"

#include <algorithm>

#include "engine/base/quotient.hpp"

namespace springtide {
namespace {

const kernels::Program& sorting() { return kernels::program<kernels::Sorting>(); }

std::size_t tiles_in(std::size_t count) {
    return rounded_up_quotient(count, kernels::SortingSource::RADIX_TILE);
}

// Enough to keep the device busy to the end, and few enough that their counts stay in its cache.
std::size_t runs_to_fill(const DeviceInfo& device, bool in_tiles) {
    if (!device.gpu) return 4 * std::size_t(device.units);
    return (in_tiles ? 12 : 256) * std::size_t(device.units);
}

}  // namespace

// Finding the first kernel builds the program, which shows whether the driver takes the tuned ones.
RadixSort::RadixSort(ComputeDevice& device, std::size_t most)
    : device_(device),
      take_keys_(device, sorting(), "take_keys"),
      gather_rows_(device, sorting(), "gather_rows"),
      in_tiles_(device.info().backend == Backend::opencl && device.info().tiles &&
                !device.lacks_tuned_kernels()),
      count_digits_(device, sorting(), in_tiles_ ? "count_digits_in_tiles" : "count_digits"),
      scan_digits_(device, sorting(), in_tiles_ ? "scan_digits_in_tiles" : "scan_digits"),
      scatter_by_digit_(device, sorting(),
                        in_tiles_ ? "scatter_by_digit_in_tiles" : "scatter_by_digit"),
      most_runs_(
          std::clamp<std::size_t>(tiles_in(most), 1, runs_to_fill(device.info(), in_tiles_))),
      scratch_(device, device.native_sort_bytes(std::uint32_t(most))),
      counts_(device, scratch_.size() > 0
                          ? 0
                          : (most_runs_ + (in_tiles_ ? tiles_in(most) : 0)) * S::RADIX_DIGITS),
      totals_(device, S::RADIX_DIGITS) {}

auto RadixSort::pass_for(std::size_t count) const -> S::RadixPass {
    const std::size_t tiles = tiles_in(count);
    const std::size_t tiles_of_run = rounded_up_quotient(tiles, most_runs_);
    return {.count = std::uint32_t(count),
            .run_length = std::uint32_t(tiles_of_run * S::RADIX_TILE),
            .runs = std::uint32_t(rounded_up_quotient(tiles, tiles_of_run)),
            .shift = 0};
}

void RadixSort::operator()(std::size_t count, Pairs pairs, Pairs spare) {
    if (count < 2) return;
    if (scratch_.size() > 0) {
        return device_.native_sort({pairs.keys.handle(), pairs.values.handle()},
                                   {spare.keys.handle(), spare.values.handle()},
                                   std::uint32_t(count), scratch_.handle(), scratch_.size());
    }
    S::RadixPass pass = pass_for(count);
    const std::size_t threads = in_tiles_ ? S::RADIX_DIGITS : 1;
    Launch runs(pass.runs * threads);
    runs.batch = 1;
    const auto sort_by_next_digit = [&](Pairs from, Pairs to) {
        count_digits_(runs, pass, from.keys, counts_);
        scan_digits_(S::RADIX_DIGITS * threads, pass, counts_, totals_);
        scatter_by_digit_(in_tiles_ ? Launch(tiles_in(count) * threads) : runs, pass, counts_,
                          totals_, from.keys, from.values, to.keys, to.values);
        pass.shift += S::RADIX_BITS;
    };
    while (pass.shift < 32) {
        sort_by_next_digit(pairs, spare);
        sort_by_next_digit(spare, pairs);
    }
}

}  // namespace springtide
