// `upscale` and `denoise` in plain double precision, sharing nothing with the kernels.
#pragma once

#include "engine/image/cnn/layers.hpp"
#include "engine/io/image/image_format.hpp"

namespace springtide::upscaling {

// The format of the result, in reals from 0 to 1. Throws InputError, naming `place`, if the image
// is no picture or the result would be too large.
ImageFormat result_format(const ImageFormat& input, bool doubling, const std::string& place);

// The picture may be in any format for which the function above does not throw.
ExactImage run_exactly(const Layers& layers, bool doubling, const ExactImage& picture);

}  // namespace springtide::upscaling
