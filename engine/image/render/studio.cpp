#include "engine/image/render/studio.hpp"

#include "engine/step/grid_layout.hpp"

namespace springtide {
namespace {

int samples_of(const Look& look) {
    constexpr std::array by_quality{1, 4, 32};
    return look.samples.value_or(by_quality[std::size_t(look.quality)]);
}

// The greatest of 1, 2 and 5 times a power of ten that is no more than this.
double round_length(double most) {
    const double power = std::pow(10, std::floor(std::log10(most)));
    return power * (most >= 5 * power ? 5 : (most >= 2 * power ? 2 : 1));
}

}  // namespace

R::View view_of(const Camera& camera, const Look& look, const Bounds& bounds,
                const Vector& origin) {
    const Eigen::Matrix3d axes = camera.axes();
    // Parallel rays may start anywhere, so they start before everything.
    const Vector eye =
        camera.orthographic
            ? camera.target + axes.col(2) * (axes.col(2).dot(bounds.center() - camera.target) -
                                             bounds.diagonal().norm())
            : camera.eye();
    R::View view{to_vec3<float>(eye - origin),
                 to_vec3<float>(axes.col(0)),
                 to_vec3<float>(axes.col(1)),
                 to_vec3<float>(axes.col(2)),
                 float(camera.focal_length(look)),
                 camera.orthographic ? 0.0F : 1.0F,
                 float(look.width) / 2,
                 float(look.height) / 2,
                 float((camera.orthographic ? bounds.diagonal().norm() : camera.distance) / 100),
                 int(look.width),
                 int(look.height),
                 {0, 0, 0, 1}};
    if (look.clip) {
        const Vector normal = look.clip->normal.normalized();
        view.clip = R::vec4(to_vec3<float>(normal), float(normal.dot(look.clip->at - origin)));
    }
    return view;
}

// Hammersley's points: even steps across, and down the same steps with their bits reversed.
R::View jittered(R::View view, int sample, int samples) {
    float down = 0.5F / float(samples);
    float bit = 0.5F;
    for (int rest = sample; rest > 0; rest /= 2, bit /= 2) down += bit * float(rest % 2);
    view.centre_x += (float(sample) + 0.5F) / float(samples) - 0.5F;
    view.centre_y += down - 0.5F;
    return view;
}

R::Studio studio_for(const Scenery& scenery, const Camera& camera, const Look& look,
                     const Palette& palette, const Vector& origin) {
    const bool flat = scenery.dimensions == 2;
    const double size = scenery.bounds.diagonal().norm() + scenery.spacing;
    // A long channel is no deeper for its length.
    const Vector sides = scenery.bounds.sizes().cwiseMax(4 * scenery.spacing);
    const double girth = flat ? std::sqrt(sides.x() * sides.z()) : std::cbrt(sides.prod());
    // The lights turn with the camera, so that no side of a scene is dark.
    const auto towards = [&](double azimuth, double elevation) {
        return to_vec3<float>(
            -Camera{.azimuth = camera.azimuth + azimuth, .elevation = elevation}.axes().col(2));
    };

    R::Studio studio{};
    studio.background = linear_light(look.background);
    studio.sun = flat ? towards(-30, 32) : towards(-38, 52);
    studio.lamp = towards(160, 50);
    studio.liquid = palette.liquid_colour;
    studio.clarity =
        float(look.clarity.value_or(flat ? 0.15 * scenery.fluid_spacing() : 0.2 * girth));
    studio.spacing = float(scenery.fluid_spacing());
    studio.slack = float(2e-5 * size);
    studio.tile = float(round_length(girth / 7));
    studio.ground = !flat && look.walls && scenery.walls() > 0
                        ? float(scenery.bounds.min().z() - origin.z() - 1e-3 * size)
                        : -FAR_AWAY;
    studio.shade_reach = float(0.3 * girth);
    studio.largest_sphere = float(palette.largest_sphere);
    if (look.cells && scenery.cell_widths.x() > 0) {
        studio.grid_corner = to_vec3<float>(scenery.grid_corner - origin);
        studio.inverse_cell = to_vec3<float>(scenery.cell_widths.cwiseInverse());
        if (flat) studio.inverse_cell.y = 0;
    }
    studio.traced = int(look.quality == Quality::high);
    studio.tinted = int(palette.tinted);
    studio.opaque_liquid = int(palette.opaque_liquid);
    studio.samples = samples_of(look);
    return studio;
}

}  // namespace springtide
