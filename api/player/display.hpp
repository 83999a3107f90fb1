// The parts of the engine that a window needs to show what the player gives it.
#pragma once

#include "engine/image/colour_maps.hpp"    // the names of the colour maps
#include "engine/image/image.hpp"          // a picture in a device's memory
#include "engine/image/render/legend.hpp"  // round numbers for the axes of plots
#include "engine/image/render/text.hpp"    // the font
#include "engine/io/text/readable.hpp"     // numbers as text
