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

    Device& device;

    Kernel<decltype(K::team_exchange)> exchange{device, kernels::program<kernels::Teams>(),
                                                "team_exchange"};
    Kernel<decltype(K::team_wall_pressure)> wall_pressure{
        device, kernels::program<kernels::Teams>(), "team_wall_pressure"};
    Kernel<decltype(K::team_push)> push{device, kernels::program<kernels::Teams>(), "team_push"};
};

}  // namespace springtide
