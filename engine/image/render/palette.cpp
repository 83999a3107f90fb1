#include "engine/image/render/palette.hpp"

#include <fmt/format.h>

#include "engine/image/render/fields.hpp"

namespace springtide {
namespace {

constexpr std::array<Colour, 4> fluid_colours{
    {{0.42, 0.8, 0.9}, {0.97, 0.76, 0.25}, {0.5, 0.86, 0.55}, {0.93, 0.5, 0.65}}};
constexpr std::array<Colour, 6> body_colours{{{0.96, 0.42, 0.26},
                                              {0.98, 0.76, 0.24},
                                              {0.2, 0.7, 0.64},
                                              {0.6, 0.46, 0.86},
                                              {0.56, 0.78, 0.3},
                                              {0.93, 0.45, 0.64}}};
constexpr Colour network_colour{0.86, 0.84, 0.78};
constexpr Colour wall_colour{0.8, 0.8, 0.82};
constexpr Colour container_colour{0.58, 0.66, 0.73};

std::size_t first_spring_of(const Scenery& scenery, std::size_t part) {
    const auto earlier = [&](const auto& ends) { return scenery.point_parts[ends[0]] < part; };
    return std::size_t(
        std::partition_point(scenery.springs.begin(), scenery.springs.end(), earlier) -
        scenery.springs.begin());
}

// A network's points keep clear of each other if they are spread through the scene, and leave its
// springs in sight.
double network_radius(const Scenery& scenery, std::size_t part) {
    const auto solids = scenery.point_parts.begin() + scenery.solid_points;
    const auto [first, last] = std::equal_range(scenery.point_parts.begin(), solids, part);
    const double size = std::max(scenery.bounds.sizes().maxCoeff(), scenery.spacing);
    const std::size_t begin = first_spring_of(scenery, part);
    const std::size_t springs = first_spring_of(scenery, part + 1) - begin;
    if (springs == 0) return scenery.spacing / 2;
    const std::size_t stride = springs / 1000 + 1;
    double length = 0;
    for (std::size_t k = 0; k < springs; k += stride) {
        const auto [a, b] = scenery.springs[begin + k];
        length += (scenery.points[a] - scenery.points[b]).norm() * double(stride) / double(springs);
    }
    const double apart = size / std::pow(double(last - first), 1.0 / scenery.dimensions);
    return std::max(std::min({0.14 * length, 0.14 * apart, 0.04 * size}), 1e-4 * size);
}

R::Material solid_material(const Scenery& scenery, std::size_t part, Style style) {
    const PartKind kind = scenery.parts[part].kind;
    R::Material material{{}, kind == PartKind::cloth ? 0.25F : 0.8F, 0, 0, NO_SURFACE, 0};
    if (style == Style::hidden) return material;
    if (kind == PartKind::network) {
        material.sphere_radius = float(network_radius(scenery, part));
        if (style != Style::particles) material.rod_radius = 0.4F * material.sphere_radius;
        return material;
    }
    const bool has_springs = first_spring_of(scenery, part + 1) > first_spring_of(scenery, part);
    const bool string = kind == PartKind::cloth && scenery.dimensions == 2;
    if (style == Style::particles) {
        material.sphere_radius = float(scenery.spacing / 2);
    } else if (has_springs && (style == Style::springs || string)) {
        material.rod_radius = float(scenery.spacing * (string ? 0.3 : 0.07));
    } else {
        material.surface = WHOLE_SURFACE;
    }
    return material;
}

R::Material wall_material(const Scenery& scenery, bool container) {
    if (!container) return {linear_light(wall_colour), 0.3F, 0, 0, WHOLE_SURFACE, 0};
    const double edge = std::min(0.0005 * scenery.bounds.diagonal().norm(), scenery.spacing);
    return {linear_light(container_colour), 0, 0, float(edge), FAR_SIDES, 0};
}

}  // namespace

R::Vec3 linear_light(const Colour& colour) {
    const auto decoded = [](double level) {
        return float(level <= 0.04045 ? level / 12.92 : std::pow((level + 0.055) / 1.055, 2.4));
    };
    return {decoded(colour[0]), decoded(colour[1]), decoded(colour[2])};
}

Palette choose_palette(const Scenery& scenery, const Look& look) {
    const Field asked = look.field.value_or(Field::object);
    const bool fluid_has_it = has_field(PartKind::fluid, asked);
    const Style fluid = look.fluid.value_or(
        scenery.dimensions == 3 && !fluid_has_it ? Style::surface : Style::particles);
    Palette palette;
    palette.field = look.field.value_or(fluid == Style::particles ? Field::speed : Field::object);
    palette.first_spring = scenery.springs.size();
    palette.opaque_liquid = palette.tinted = fluid_has_it;

    std::vector<double> densities;  // An inlet has the colour of the fluid that it is like.
    std::size_t bodies = 0;
    for (std::size_t k = 0; k < scenery.parts.size(); ++k) {
        const Part& part = scenery.parts[k];
        R::Material material{};
        if (part.kind == PartKind::fluid) {
            const auto like = std::size_t(
                std::find(densities.begin(), densities.end(), part.density) - densities.begin());
            if (like == densities.size()) densities.push_back(part.density);
            material.colour = linear_light(fluid_colours[like % fluid_colours.size()]);
            if (fluid != Style::hidden) {
                material.sphere_radius =
                    float(scenery.fluid_spacing() * (fluid == Style::surface ? -1 : 0.6));
                material.by_field = int(has_field(part.kind, palette.field));
            }
        } else if (part.kind < PartKind::wall) {
            material = solid_material(scenery, k, look.bodies);
            material.colour = linear_light(part.kind == PartKind::network
                                               ? network_colour
                                               : body_colours[bodies++ % body_colours.size()]);
            material.by_field = int(has_field(part.kind, asked) &&
                                    (material.sphere_radius > 0 || material.surface != NO_SURFACE));
            if (material.rod_radius > 0)
                palette.first_spring = std::min(palette.first_spring, first_spring_of(scenery, k));
        } else if (look.walls) {
            material = wall_material(scenery, part.kind == PartKind::container);
        }
        if (look.hidden.contains(part.name)) material = {};
        if (const auto own = look.colours.find(part.name); own != look.colours.end())
            material.colour = linear_light(own->second);

        if (material.sphere_radius < 0) {
            if (!palette.liquid) palette.liquid_colour = material.colour;
            palette.liquid = true;
            palette.tinted |= R::length3(R::minus(material.colour, palette.liquid_colour)) > 0;
        }
        palette.largest_sphere = std::max(palette.largest_sphere, double(material.sphere_radius));
        palette.materials.push_back(material);
    }
    return palette;
}

std::string title_of(Field field, int dimensions) {
    const std::string_view name = field_names[std::size_t(field)];
    if (field == Field::id || field == Field::object) return std::string(name);
    const char* units = field <= Field::vz ? "m/s" : "m";
    if (field == Field::pressure) units = "Pa";
    if (field == Field::density) units = "kg/m³";
    if (field == Field::stress) return "von Mises stress (Pa)";
    if (field == Field::vorticity) units = "1/s";
    if (field == Field::viscosity) units = "m²/s";
    if (field == Field::mass) units = dimensions == 2 ? "kg/m" : "kg";
    return fmt::format("{} ({})", name, units);
}

}  // namespace springtide
