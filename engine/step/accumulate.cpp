#include "engine/step/accumulate.hpp"

namespace springtide {

std::string_view name_of(Accumulate accumulate) {
    if (accumulate == Accumulate::gather) return "gather";
    return accumulate == Accumulate::atomic ? "atomic" : "cas";
}

std::optional<std::string> obstacle_to(Accumulate accumulate, const DeviceInfo& device,
                                       Precision precision) {
    if (accumulate == Accumulate::atomic && !device.float_atomics) {
        return "the " + std::string(name_of(device.backend)) + " back end has no float atomics";
    }
    if (accumulate == Accumulate::cas && precision == Precision::double_ && !device.swaps_64_bits) {
        return device.name + " has no 64-bit compare-and-swap";
    }
    return std::nullopt;
}

std::vector<Accumulate> strategies_of(const DeviceInfo& device, Precision precision) {
    std::vector<Accumulate> strategies;
    for (const Accumulate accumulate : {Accumulate::gather, Accumulate::atomic, Accumulate::cas}) {
        if (!obstacle_to(accumulate, device, precision)) strategies.push_back(accumulate);
    }
    return strategies;
}

}  // namespace springtide
