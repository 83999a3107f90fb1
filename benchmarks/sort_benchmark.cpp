#include "benchmarks/sort_benchmark.hpp"

#include <algorithm>
#include <random>

#include "engine/base/errors.hpp"
#include "engine/base/stopwatch.hpp"
#include "engine/compute/radix_sort.hpp"

namespace springtide {

double benchmark_sort(ComputeDevice& device, std::size_t pairs) {
    std::vector<std::uint32_t> random_keys(pairs);
    std::ranges::generate(random_keys,
                          [random = std::mt19937(1)]() mutable { return std::uint32_t(random()); });
    RadixSort::Words keys(device, pairs), values(device, pairs);
    RadixSort::Words spare_keys(device, pairs), spare_values(device, pairs);
    values.clear();
    RadixSort sort(device, pairs);
    std::array<double, 5> times{};
    for (double& milliseconds : times) {
        keys.upload(random_keys);
        const Stopwatch stopwatch;
        sort(pairs, {keys, values}, {spare_keys, spare_values});
        device.finish();
        milliseconds = 1e3 * stopwatch.seconds();
    }
    if (!std::ranges::is_sorted(keys.download())) throw RunError("The keys were not sorted.");
    std::ranges::sort(times);
    return times[times.size() / 2];
}

}  // namespace springtide
