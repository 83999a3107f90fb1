// Interpolates a quantity of particles along a line.
#pragma once

#include <array>
#include <vector>

namespace springtide {

struct ProfileLine {
    int axis;
    std::array<double, 3> through;  // m
};

class Profile {
  public:
    // `columns` are the particles' x, y, z and values.
    Profile(const std::vector<std::vector<double>>& columns, const ProfileLine& line,
            double spacing, int dimensions);

    // The value at this coordinate along the axis, or NaN if no particle is near. It comes from a
    // weighted least-squares plane, which unlike a kernel average has no first-order error at a
    // wall or a free surface (Lancaster and Salkauskas 1981).
    [[nodiscard]] double at(double coordinate) const;

  private:
    struct Sample {
        std::array<double, 3> place;  // along the line, and then from it; in spacings
        double value;
    };

    double spacing_;
    std::vector<Sample> samples_;  // those near the line, in order along it
};

}  // namespace springtide
