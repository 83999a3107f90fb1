// The ways of summing forces.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "engine/compute/device.hpp"

namespace springtide {

enum class Accumulate {
    gather,  // each particle visits all of its pairs and sums in registers, in a fixed order
    atomic,  // each pair is visited once and added with the device's float atomics
    cas,     // the same, added with a compare-and-swap loop
    fixed,   // the same, added as 64-bit integers, which give the same bits in any order
};

inline constexpr std::array every_strategy{Accumulate::gather, Accumulate::atomic, Accumulate::cas,
                                           Accumulate::fixed};

// Whether two runs give the same bits.
constexpr bool repeatable(Accumulate accumulate) {
    return accumulate == Accumulate::gather || accumulate == Accumulate::fixed;
}

std::string_view name_of(Accumulate accumulate);

// Why a device cannot run a strategy, if it cannot.
std::optional<std::string> obstacle_to(Accumulate accumulate, const DeviceInfo& device,
                                       Precision precision);

std::vector<Accumulate> strategies_of(const DeviceInfo& device, Precision precision);

}  // namespace springtide
