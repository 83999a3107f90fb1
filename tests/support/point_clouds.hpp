// Awkward sets of points, for the grid and for the kernels that walk it.
#pragma once

#include <random>

#include "engine/step/grid_layout.hpp"

namespace springtide {

struct Cloud {
    std::string name;
    GridRequest request;
    std::vector<Vector> points;
};

inline std::vector<Cloud> point_clouds(double radius) {
    std::mt19937 random(7);
    std::uniform_real_distribution<double> unit;
    std::vector<Cloud> clouds;
    // Sizes are in radii. Points gather round `clusters` centres, within `spread` radii of them.
    const auto add = [&](const std::string& name, const Vector& size, std::array<bool, 3> periodic,
                         std::size_t count, std::size_t clusters = 0, double spread = 0,
                         const Vector& corner = Vector::Zero()) {
        const Bounds domain(corner, corner + radius * size);
        const auto anywhere = [&] {
            const double x = unit(random);
            const double y = unit(random);
            return Vector(x, y, unit(random));
        };
        Cloud cloud{name, {domain, periodic, radius, radius / 3, count, name}, {}};
        for (std::size_t i = 0; i < count; ++i) {
            Vector point = corner + domain.sizes().cwiseProduct(anywhere());
            if (clusters > 0 && i >= clusters)
                point = cloud.points[i % clusters] +
                        spread * radius * (2 * anywhere() - Vector::Ones());
            cloud.points.emplace_back(point.cwiseMax(domain.min()).cwiseMin(domain.max()));
        }
        clouds.push_back(cloud);
    };
    add("random", {5.3, 3.1, 4.7}, {}, 1500);
    add("random in 2-D", {12.2, 0, 7.9}, {}, 900);
    add("clustered", {9, 9, 9}, {}, 900, 4, 0.4);
    add("coincident", {3, 3, 3}, {}, 500, 3, 0);
    add("periodic", {4.4, 2.9, 3.3}, {true, true, true}, 1000);
    add("the shortest period", {2, 2, 2}, {true, true, true}, 300);
    add("periodic along x in 2-D", {6.1, 0, 3}, {true, false, false}, 500);
    add("periodic across rows", {3, 2.5, 2.2}, {false, true, true}, 500);
    add("thinner than the radius", {0.3, 0.7, 5}, {}, 200);
    add("far from the origin", {4, 4, 4}, {}, 500, 0, 0, {1e4, -2e4, 3e3});
    add("a long channel", {30'000, 0, 2}, {true, false, false}, 600, 30, 1.5);
    add("so empty that cells widen", {300, 300, 300}, {false, true, false}, 600, 10, 1.5);
    add("with the widest cells along every axis", {2100, 2100, 2100}, {true, false, false}, 600, 20,
        1.5);
    add("one point", {3, 3, 3}, {}, 1);
    add("empty", {3, 3, 3}, {}, 0);
    return clouds;
}

}  // namespace springtide
