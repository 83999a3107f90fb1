// What a simulation and a run both give of a moment: its state, and its picture.
#pragma once

#include "engine/image/render/renderer.hpp"
#include "include/springtide/image.hpp"
#include "include/springtide/state.hpp"
#include "include/springtide/value.hpp"

namespace springtide::api {

State state_of(Moment moment);

// A scene's text, and what is to go over its [render] table.
struct PictureRequest {
    const std::string& text;
    const std::string& name;
    const std::vector<std::string>& overrides;
    const Table& look;
};

// The caller must have its turn on the device. For the reference, the CPU draws.
Image draw(const Device& device, Scenery scenery, const PictureRequest& request,
           const std::function<void(Renderer&)>& load);

}  // namespace springtide::api
