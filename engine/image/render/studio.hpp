// The camera and the lights, as the kernels take them. Points count from `origin`.
#pragma once

#include "engine/image/render/camera.hpp"
#include "engine/image/render/palette.hpp"

namespace springtide {

// `bounds` hold everything that is drawn.
R::View view_of(const Camera& camera, const Look& look, const Bounds& bounds, const Vector& origin);

// The same, moved by less than a pixel for one of the samples.
R::View jittered(R::View view, int sample, int samples);

// All but the scales of colours.
R::Studio studio_for(const Scenery& scenery, const Camera& camera, const Look& look,
                     const Palette& palette, const Vector& origin);

}  // namespace springtide
