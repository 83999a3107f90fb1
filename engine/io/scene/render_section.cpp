#include "engine/io/scene/render_section.hpp"

#include <fmt/format.h>

#include <charconv>

#include "engine/io/toml/toml_document.hpp"
#include "engine/io/toml/toml_section.hpp"

namespace springtide {
namespace {

constexpr double longest_side = 8192;  // pixels

std::array<double, 2> read_pair(const TomlSection& table, std::string_view key,
                                const char* example) {
    const toml::array* list = table.node(key).as_array();
    std::array<double, 2> pair{NAN, NAN};
    for (std::size_t k = 0; list != nullptr && list->size() == 2 && k < 2; ++k)
        pair[k] = (*list)[k].value_or(double(NAN));
    if (!(std::abs(pair[0]) < 1e30 && std::abs(pair[1]) < 1e30))
        table.refuse(key, fmt::format("needs two numbers, such as {}.", example));
    return pair;
}

void read_interval(const TomlSection& table, std::string_view key,
                   std::optional<Interval>& interval) {
    if (!table.has(key)) return;
    const auto [least, most] = read_pair(table, key, "[0, 2.5]");
    if (!(most - least > 1e-30)) table.refuse(key, "must go from a lower value to a higher.");
    interval = {least, most};
}

Colour read_colour(const TomlSection& table, std::string_view key) {
    std::string text = table.text(key);
    if (text == "white") text = "#ffffff";
    if (text == "black") text = "#000000";
    unsigned bits = 0;
    const char* const end = text.data() + text.size();
    if (text.size() != 7 || text[0] != '#' ||
        std::from_chars(text.data() + 1, end, bits, 16).ptr != end)
        table.refuse(
            key,
            fmt::format("needs white, black or a colour such as \"#2f80c0\", not {:?}.", text));
    return {(bits >> 16U) / 255.0, (bits >> 8U & 255U) / 255.0, (bits & 255U) / 255.0};
}

void read_size(const TomlSection& table, Look& look) {
    const auto sides = read_pair(table, "size", "[1920, 1080]");
    for (const double side : sides) {
        if (side < 1 || side > longest_side || side != std::floor(side))
            table.refuse(
                "size", fmt::format("needs whole numbers of pixels from 1 to {:g}.", longest_side));
    }
    look.width = std::uint32_t(sides[0]);
    look.height = std::uint32_t(sides[1]);
}

ClipPlane read_clip(const TomlSection& table) {
    table.allow({"at", "normal"});
    ClipPlane plane{table.vector("at")};
    table.read("normal", plane.normal);
    if (plane.normal.isZero(1e-12)) table.refuse("normal", "must not be zero.");
    return plane;
}

Look read_look(const TomlSection& table) {
    Look look;
    if (table.has("size")) read_size(table, look);
    if (table.has("quality"))
        look.quality = Quality(table.choice("quality", {"draft", "normal", "high"}));
    if (table.has("samples")) {
        const double samples = table.number("samples", {1, 4096});
        if (samples != std::floor(samples)) table.refuse("samples", "must be a whole number.");
        look.samples = int(samples);
    }
    if (table.has("fluid"))
        look.fluid = Style(table.choice("fluid", {"surface", "particles", "hidden"}));
    if (table.has("bodies"))
        look.bodies = Style(table.choice("bodies", {"surface", "particles", "hidden", "springs"}));
    table.read("walls", look.walls);
    if (table.has("field")) {
        // `histogram` knows z as height too.
        look.field =
            table.text("field") == "height"
                ? Field::z
                : Field(table.choice("field", Words(field_names.begin(), field_names.end())));
    }
    if (table.has("colormap")) look.colour_map = table.text("colormap");
    read_interval(table, "range", look.range);
    read_interval(table, "strain_range", look.strain_range);
    if (table.has("colors")) {
        const TomlSection colours = table.table("colors");
        for (const std::string_view name : colours.keys())
            look.colours[std::string(name)] = read_colour(colours, name);
    }
    if (table.has("background")) look.background = read_colour(table, "background");
    table.read("clarity", look.clarity, {1e-12, 1e12});
    if (table.has("clip")) look.clip = read_clip(table.table("clip"));
    table.read("cells", look.cells);
    table.read("legend", look.legend);
    return look;
}

}  // namespace

RenderSettings read_render_section(const TomlSection& table) {
    table.allow({"output",     "interval",  "fps",   "passes",       "size",
                 "quality",    "samples",   "fluid", "bodies",       "walls",
                 "field",      "colormap",  "range", "strain_range", "colors",
                 "background", "clarity",   "clip",  "cells",        "legend",
                 "azimuth",    "elevation", "zoom",  "target",       "orthographic"});
    RenderSettings settings;
    for (const std::string_view key : table.keys())
        settings.places.emplace(key, place_of(table.node(key).source()));
    settings.look = read_look(table);

    Viewpoint& viewpoint = settings.viewpoint;
    table.read("azimuth", viewpoint.azimuth, {-360, 360});
    table.read("elevation", viewpoint.elevation, {-90, 90});
    table.read("zoom", viewpoint.zoom, {1e-3, 1e4});
    if (table.has("target")) viewpoint.target = table.vector("target");
    if (table.has("orthographic")) table.read("orthographic", viewpoint.orthographic.emplace());

    if (table.has("output")) settings.output = table.text("output");
    table.read("interval", settings.interval, positive);
    table.read("fps", settings.frame_rate, {0.1, 1000});
    if (!table.has("passes")) return settings;
    const toml::array* passes = table.node("passes").as_array();
    if (passes == nullptr || !(passes->empty() || passes->is_homogeneous<std::string>()))
        table.refuse("passes", "needs a list such as [\"gaussian:sigma=1\", \"grey\"].");
    for (const toml::node& pass : *passes) settings.passes.push_back(pass.as_string()->get());
    return settings;
}

std::optional<RenderSettings> parse_render_settings(const std::string& scene_text,
                                                    const std::string& name,
                                                    const std::vector<std::string>& overrides) {
    const toml::table scene = parse_toml(scene_text, name, overrides);
    if (!scene.contains("render")) return std::nullopt;
    return read_render_section({*scene.get("render"), "[render]"});
}

}  // namespace springtide
