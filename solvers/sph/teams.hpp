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

    // A wall kernel's launch. Beside the fluid's kernel it takes a part of each multiprocessor,
    // where its waits for memory cost least.
    struct WallLaunch {
        Launch launch;
        std::uint32_t spread;
    };

    [[nodiscard]] WallLaunch wall_launch(std::size_t count, const char* name) const {
        const auto env = [](const char* n, int d) {
            const char* e = getenv(n);
            return e ? atoi(e) : d;
        };
        const DeviceInfo& info = device.info();
        const std::uint32_t spread = count < 400'000 ? 4 : std::uint32_t(env("SPREAD", 1));
        const std::size_t threads =
            std::size_t(info.units) *
            std::size_t(count < 400'000 ? env("SMALL", 100000) : env(name, 384));
        const std::size_t turns = info.backend == Backend::cuda ? spread * count / threads + 1 : 1;
        return {{spread * count, std::uint32_t(turns)}, spread};
    }

    Device& device;
    Buffer<K::Vec3> apart;

    // NOLINTBEGIN(bugprone-macro-parentheses): it declares a member.
#define SPRINGTIDE_MEMBER(name)                                                       \
    Kernel<decltype(K::team_##name)> name{device, kernels::program<kernels::Teams>(), \
                                          "team_" #name};
    SPRINGTIDE_MEMBER(exchange)
    SPRINGTIDE_MEMBER(push)
    SPRINGTIDE_MEMBER(end_exchange)
    SPRINGTIDE_MEMBER(end_push)
    SPRINGTIDE_MEMBER(wall_exchange)
    SPRINGTIDE_MEMBER(wall_pressure)
    SPRINGTIDE_MEMBER(wall_push)
#undef SPRINGTIDE_MEMBER
    // NOLINTEND(bugprone-macro-parentheses)
};

}  // namespace springtide
