// Shapes and directions, as a scene gives them.
#pragma once

#include <memory>
#include <string>
#include <variant>

#include "engine/base/vector.hpp"

namespace springtide {

struct Box {
    Vector min = Vector::Zero();
    Vector max = Vector::Zero();
};

struct Sphere {
    Vector center = Vector::Zero();
    double radius = 0;
};

struct Cylinder {
    Vector from = Vector::Zero();
    Vector to = Vector::Zero();
    double radius = 0;
};

class Surface;

// Triangles from a file, where the scene puts them. Copies share them.
struct Mesh {
    std::string place;         // where it was written, for messages
    std::string file;          // as it was written
    bool scale_given = false;  // if not, its unit may have been overlooked
    std::shared_ptr<const Surface> surface;
};

using Shape = std::variant<Box, Sphere, Cylinder, Mesh>;

// One of +x, -x, +y, -y, +z and -z.
struct Direction {
    int axis = 0;
    int sign = 1;
    [[nodiscard]] Vector vector() const { return sign * Vector::Unit(axis); }
};

}  // namespace springtide
