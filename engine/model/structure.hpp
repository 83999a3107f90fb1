// The fixed make-up of a model's bodies and networks: their points at rest and what joins them.
#pragma once

#include <array>

#include "engine/model/scene.hpp"
#include "engine/model/springs.hpp"

namespace springtide {

// Points are counted from the first solid one.
using Corners = std::array<std::uint32_t, 4>;

enum class ElementLaw : std::uint8_t {
    volume,    // a tetrahedron, or in 2-D a triangle in plane strain
    membrane,  // a triangle of cloth
    hinge,     // the first and last corners are an edge, and the others the tips on either side
};

// An element with three corners repeats the first as its last.
struct Element {
    Corners corners;
    std::uint32_t body;
    ElementLaw law;
    bool diagonal = false;  // of a hinge: whether its edge cuts a quadrilateral in two
};

// A piece of a body's surface: three corners, anticlockwise from outside, and a point behind them.
// In 2-D the third repeats the first, and stands for a point further along y. Cloth has none
// behind, and repeats the first there.
struct Facet {
    Corners corners;
    std::uint32_t body;
};

// The points of one body or network.
struct SolidObject {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    double thickness = 0;  // of cloth, m
    std::size_t springs = 0;
    std::size_t elements = 0;
};

struct Structure {
    std::uint32_t first_id = 0;  // of point 0; the fluid's particles come before
    std::vector<Vector> rest;    // m
    std::vector<double> mass;    // kg
    std::vector<bool> pinned;
    std::vector<SolidObject> objects;  // the bodies, and then the networks
    Springs springs;
    std::vector<Element> elements;
    std::vector<Facet> facets;

    [[nodiscard]] std::size_t size() const { return rest.size(); }
};

}  // namespace springtide
