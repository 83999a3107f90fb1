#include <fmt/core.h>

#include "engine/io/scene_file.hpp"
#include "engine/io/shape_table.hpp"
#include "engine/io/solid_tables.hpp"

namespace springtide {
namespace {

const Words models{"springs", "elastic", "cloth"};

std::vector<Shape> read_pins(const TomlTable& body, int dimensions,
                             const std::filesystem::path& folder) {
    std::vector<Shape> pins;
    const auto add = [&](const toml::node& node) {
        const TomlTable pin(node, fmt::format("\"pin\" of {}", body.title()));
        pin.allow({"box", "sphere", "cylinder", "mesh"});
        pins.push_back(read_shape(pin, dimensions, folder, 3));
    };
    if (const toml::array* list = body.node("pin").as_array()) {
        for (const toml::node& node : *list) add(node);
    } else {
        add(body.node("pin"));
    }
    return pins;
}

}  // namespace

std::string_view name_of(BodyModel model) { return models[std::size_t(model)]; }

BodyDefinition read_body(const TomlTable& table, int dimensions,
                         const std::filesystem::path& folder) {
    table.allow({"name", "box", "sphere", "cylinder", "mesh", "model", "density", "youngs_modulus",
                 "poisson_ratio", "damping", "friction", "velocity", "pin", "thickness",
                 "self_contact"});
    BodyDefinition body;
    body.place = table.place();
    body.name = table.text("name");
    if (table.text("model") == "rigid")
        table.refuse("model", "is \"rigid\", which is not supported by this version.");
    body.model = BodyModel(table.choice("model", models));
    body.shape = read_shape(table, dimensions, folder, body.model == BodyModel::cloth ? 1 : 0);
    table.read("density", body.density, {1e-6, 1e9});
    table.read("youngs_modulus", body.youngs_modulus, {1e-6, 1e13});
    if (body.model == BodyModel::springs) body.poisson_ratio = lattice_poisson_ratio;
    table.read("poisson_ratio", body.poisson_ratio, {0, 0.49});
    if (body.model == BodyModel::springs && body.poisson_ratio != lattice_poisson_ratio) {
        table.refuse(
            "poisson_ratio",
            fmt::format("cannot be {:g}: a lattice of springs always has {:g}. Leave it out, or "
                        "use model = \"elastic\".",
                        body.poisson_ratio, lattice_poisson_ratio));
    }
    table.read("damping", body.damping, not_negative);
    table.read("friction", body.friction, not_negative);
    table.read("velocity", body.velocity);
    table.read("self_contact", body.self_contact);
    table.read("thickness", body.thickness, {1e-9, 1e6});
    if (body.thickness && body.model != BodyModel::cloth)
        table.refuse("thickness", "is for model = \"cloth\" alone.");
    if (table.has("pin")) body.pins = read_pins(table, dimensions, folder);
    return body;
}

}  // namespace springtide
