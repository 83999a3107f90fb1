// Chooses how each part of a scene is drawn.
#pragma once

#include "engine/image/render/render_kernels.hpp"
#include "engine/image/scenery/scenery.hpp"
#include "engine/scene/look.hpp"

namespace springtide {

struct Palette {
    std::vector<R::Material> materials;  // one for each part
    Field field = Field::object;
    double largest_sphere = 0;     // m; 0 if there are none
    std::size_t first_spring = 0;  // None before it is drawn.
    bool liquid = false;           // whether fluid is drawn as a surface
    R::Vec3 liquid_colour{};       // of the first fluid
    bool tinted = false;           // whether the liquid has more colours than that
    bool opaque_liquid = false;    // as it is when it shows a field
};

Palette choose_palette(const Scenery& scenery, const Look& look);

R::Vec3 linear_light(const Colour& colour);

// Such as "speed (m/s)".
std::string title_of(Field field, int dimensions);

}  // namespace springtide
