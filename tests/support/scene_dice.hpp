// Seeded random numbers for the tests of properties, and the text of the scenes that they make.
#pragma once

#include <fmt/format.h>

#include <random>

#include "tests/support/support.hpp"

namespace springtide {

// A scene's random numbers, which are the same with every standard library.
class SceneDice {
  public:
    SceneDice(int scene_dimensions, unsigned scene_seed)
        : dimensions(scene_dimensions), seed(scene_seed), bits_(100 * seed + dimensions) {}

    double between(double low, double high) {
        return std::lerp(low, high, double(bits_()) / 0x1p32);
    }
    int whole(int low, int high) { return low + int(bits_() % (high - low + 1)); }
    // Each component is up to this in size.
    Vector vector(double size) {
        return in_space({between(-size, size), between(-size, size), between(-size, size)});
    }
    // What a scene can turn about.
    Vector axis() { return dimensions == 2 ? Vector::UnitY() : vector(1).normalized(); }
    [[nodiscard]] Vector in_space(Vector vector) const {
        if (dimensions == 2) vector.y() = 0;
        return vector;
    }
    // The size in spacings of a tank's floor, and a height. A 3-D tank is narrower, for its cost.
    Vector tank_cells(int width, int height) {
        const int side = dimensions == 2 ? 2 * width : width;
        return in_space(
            {double(whole(side, side + 2)), double(whole(side, side + 2)), double(height)});
    }

    int dimensions;
    unsigned seed;

  private:
    std::mt19937 bits_;
};

template <class Test>
void for_random_scenes(unsigned in_2d, unsigned in_3d, Test test) {
    for (const int dimensions : {2, 3}) {
        for (unsigned seed = 1; seed <= (dimensions == 2 ? in_2d : in_3d); ++seed) {
            SCOPED_TRACE(fmt::format("{}-D, seed {}", dimensions, seed));
            SceneDice dice(dimensions, seed);
            test(dice);
        }
    }
}

inline std::string toml_vector(const Vector& v) {
    return fmt::format("[{}, {}, {}]", v.x(), v.y(), v.z());
}

inline std::string toml_box(const Vector& corner, const Vector& opposite) {
    return fmt::format("box = {{ min = {}, max = {} }}", toml_vector(corner.cwiseMin(opposite)),
                       toml_vector(corner.cwiseMax(opposite)));
}

}  // namespace springtide
