// Springs between numbered points.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace springtide {

// For springs whose tension is a formula.
struct SpringLaw {
    bool given = false;
    double stiffness = 0;  // as the formula reads it
    double damping = 0;
    double lightness = 0;  // 1/kg; times a spring's stiffness, it bounds the squared frequency

    // NOLINTNEXTLINE(modernize-use-nullptr): as below.
    auto operator<=>(const SpringLaw&) const = default;
};

// Under a law, its stiffness and damping are only the law's slopes at the start.
struct SpringMaterial {
    double stiffness = 0;        // N/m
    double damping = 0;          // N s/m
    double breaking_strain = 0;  // 0: it never breaks
    SpringLaw law{};

    // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for a pointer.
    auto operator<=>(const SpringMaterial&) const = default;
};

struct Spring {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    std::uint32_t material = 0;
    double rest_length = 0;  // m
};

struct Springs {
    std::vector<Spring> list;
    std::vector<SpringMaterial> materials;
    // If the list is a rank's part of a scene's, the place of each of its springs there.
    std::vector<std::uint32_t> places{};
    std::size_t left_out = 0;

    // Of some of the scene's springs, in order, the indices of those that are in the list.
    [[nodiscard]] std::vector<std::uint32_t> own_among(std::vector<std::uint32_t> some) const {
        if (left_out == 0) return some;
        std::vector<std::uint32_t> own;
        for (const std::uint32_t place : some) {
            const auto found = std::ranges::lower_bound(places, place);
            if (found != places.end() && *found == place)
                own.push_back(std::uint32_t(found - places.begin()));
        }
        return own;
    }

    // How many springs each point has.
    [[nodiscard]] std::vector<std::uint32_t> degrees(std::size_t points) const {
        std::vector<std::uint32_t> counts(points);
        for (const Spring& spring : list) {
            ++counts[spring.a];
            ++counts[spring.b];
        }
        return counts;
    }
};

}  // namespace springtide
