#include "engine/scene/network_growth.hpp"

#include <algorithm>
#include <random>

namespace springtide {

void grow_hubs(NetworkDefinition& network, std::uint32_t points, std::uint32_t links,
               const Box& box, std::uint32_t seed) {
    // The generator's raw numbers are the same in every standard library; its distributions are
    // not.
    std::mt19937_64 generator(seed);
    auto& springs = network.springs;
    springs.reserve(std::size_t(points) * links);
    std::vector<std::uint32_t> chosen;
    for (std::uint32_t point = 0; point < points; ++point) {
        Vector& place = network.points.emplace_back(box.min);
        for (int axis = 0; axis < 3; ++axis)
            place[axis] += (box.max - box.min)[axis] * double(generator() >> 11U) * 0x1p-53;

        chosen.clear();
        while (chosen.size() < std::min(links, point)) {
            const std::uint64_t end = point <= links ? 0 : generator() % (2 * springs.size());
            const auto other =
                point <= links ? std::uint32_t(chosen.size()) : springs[end / 2][end % 2];
            if (std::find(chosen.begin(), chosen.end(), other) == chosen.end())
                chosen.push_back(other);
        }
        for (const std::uint32_t other : chosen) springs.push_back({point, other});
    }
}

}  // namespace springtide
