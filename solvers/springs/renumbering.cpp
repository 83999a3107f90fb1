#include "solvers/springs/renumbering.hpp"

#include <numeric>

#include "engine/base/in_parallel.hpp"
#include "engine/compute/radix_sort.hpp"

namespace springtide {
namespace {

// Points whose numbers differ by less than this are likely to be in a core's cache together.
constexpr std::uint32_t near_numbers = 2048;
// A network with fewer points is in that cache whatever their order.
constexpr std::size_t fewest_points = std::size_t{8} * near_numbers;

// Morton's code: the bits of three coordinates of ten bits, interleaved.
std::uint32_t place_on_curve(const Vector& in_unit_cube) {
    std::uint32_t code = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const auto whole = std::uint32_t(1023 * in_unit_cube[axis]);
        for (int bit = 0; bit < 10; ++bit) code |= (whole >> bit & 1U) << (3 * bit + axis);
    }
    return code;
}

// The share of a sample of the springs whose ends have numbers that are near each other.
double share_near(const std::vector<Spring>& springs, const std::vector<std::uint32_t>& numbers) {
    const std::size_t stride = springs.size() / 10'007 + 1;
    double near = 0;
    double all = 0;
    for (std::size_t k = 0; k < springs.size(); k += stride, ++all) {
        const auto [low, high] = std::minmax(numbers[springs[k].a], numbers[springs[k].b]);
        near += double(high - low < near_numbers);
    }
    return near / all;
}

}  // namespace

Renumbering renumber_for_locality(ComputeDevice& device, std::span<const Vector> places,
                                  const std::vector<Spring>& springs) {
    const std::size_t count = places.size();
    if (count < fewest_points || springs.empty()) return {};
    std::vector<std::uint32_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0U);
    const double near_before = share_near(springs, numbers);
    Bounds bounds;
    for (const Vector& place : places) bounds.extend(place);
    const double size = bounds.sizes().maxCoeff();
    if (near_before > 0.5 || !(size > 0)) return {};

    std::vector<std::uint32_t> codes(count);
    for_each_in_parallel(count, [&](std::size_t i) {
        codes[i] = place_on_curve((places[i] - bounds.min()) / size);
    });
    RadixSort::Words keys(device, codes), values(device, numbers);
    RadixSort::Words spare_keys(device, count), spare_values(device, count);
    RadixSort(device, count)(count, {keys, values}, {spare_keys, spare_values});
    std::vector<std::uint32_t> points = values.download();
    for (std::uint32_t number = 0; number < count; ++number) numbers[points[number]] = number;
    if (share_near(springs, numbers) < near_before + 0.4) return {};
    return {std::move(points), std::move(numbers)};
}

}  // namespace springtide
