#include "engine/step/accumulate.hpp"

namespace springtide {

std::string_view name_of(Accumulate accumulate) {
    constexpr std::array names{"gather", "atomic", "cas", "fixed"};
    return names[std::size_t(accumulate)];
}

std::optional<std::string> obstacle_to(Accumulate accumulate, const DeviceInfo& device,
                                       Precision precision) {
    if (accumulate == Accumulate::atomic && !device.float_atomics) {
        return device.name + " has no float atomics";
    }
    const bool wide = accumulate == Accumulate::fixed ||
                      (accumulate == Accumulate::cas && precision == Precision::double_);
    if (wide && !device.swaps_64_bits) return device.name + " has no 64-bit atomics";
    return std::nullopt;
}

std::vector<Accumulate> strategies_of(const DeviceInfo& device, Precision precision) {
    std::vector<Accumulate> strategies;
    for (const Accumulate accumulate : every_strategy) {
        if (!obstacle_to(accumulate, device, precision)) strategies.push_back(accumulate);
    }
    return strategies;
}

}  // namespace springtide
