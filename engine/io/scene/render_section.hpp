// Reads a scene's [render] table. docs/rendering.md describes every key.
#pragma once

#include <filesystem>
#include <vector>

#include "engine/scene/look.hpp"

namespace springtide {

struct RenderSettings {
    Look look;
    Viewpoint viewpoint;
    std::vector<std::string> passes;
    std::filesystem::path output;    // as it was written, or empty
    std::optional<double> interval;  // s; that of the frames if absent
    double frame_rate = 30;          // of a film, 1/s
    // Where each key was written, for what only the renderer can check.
    std::map<std::string, std::string, std::less<>> places;
};

class TomlSection;

// These throw InputError. The second gives nothing for a scene with no such table, and reads no
// other part of it.
RenderSettings read_render_section(const TomlSection& table);
std::optional<RenderSettings> parse_render_settings(const std::string& scene_text,
                                                    const std::string& name,
                                                    const std::vector<std::string>& overrides);

}  // namespace springtide
