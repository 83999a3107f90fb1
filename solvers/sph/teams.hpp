// The kernels of kernels/teams/, and the scenes and devices that they serve.
#pragma once

#include "engine/step/particle_store.hpp"
#include "kernels/teams/source.hpp"

namespace springtide {

struct Teams {
    using K = kernels::TeamSource;
    using real = K::real;
    using tick = K::tick;

    // They need one kind of fluid, and a grid with ends. In cells much wider than half the radius,
    // too few of the inner rows' candidates would be neighbours.
    static bool serve(const Device& device, const K::Grid& grid, const K::SphConstants& constants) {
        const auto narrow = [](const K::Axis& axis) {
            return axis.cells == 1 || float(axis.width) < 0.7F * RADIUS_TICKS;
        };
        return device.info().teams && constants.mixture == 0 &&
               (grid.x.periodic | grid.y.periodic | grid.z.periodic) == 0 && narrow(grid.y) &&
               narrow(grid.z);
    }

    // The threads for each particle of a wall kernel.
    static std::uint32_t spread_for(std::size_t count) {
        if (const char* e = getenv("SPREAD")) return std::uint32_t(atoi(e));
        if (count < 400'000) return 4;
        return count < 3'000'000 ? 2 : 1;
    }

    Device& device;

    // NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define SPRINGTIDE_MEMBER(name)                                                       \
    Kernel<decltype(K::team_##name)> name{device, kernels::program<kernels::Teams>(), \
                                          "team_" #name};
    SPRINGTIDE_MEMBER(exchange)
    SPRINGTIDE_MEMBER(push)
    SPRINGTIDE_MEMBER(wall_exchange)
    SPRINGTIDE_MEMBER(wall_pressure)
    SPRINGTIDE_MEMBER(wall_push)
#undef SPRINGTIDE_MEMBER
    // NOLINTEND(bugprone-macro-parentheses)
};

}  // namespace springtide
