// A scene, a renderer and a camera, for the tests of pictures.
#pragma once

#include "studies/pictures/live.hpp"
#include "tests/support/support.hpp"

namespace springtide::staging {

struct Picture {
    Image image;

    [[nodiscard]] Vector levels(int x, int y) const {
        const std::uint8_t* at = &image.bytes.at(4 * (std::size_t(y) * image.format.width + x));
        return Vector(at[0], at[1], at[2]);
    }
    // In linear light.
    [[nodiscard]] Vector light(const Vector& pixel) const {
        return levels(int(pixel.x()), int(pixel.y())).unaryExpr([](double level) {
            return level < 10.5 ? level / 255 / 12.92
                                : std::pow((level / 255 + 0.055) / 1.055, 2.4);
        });
    }
};

// A model as it starts, seen along +y from 10 m, on black, with no legend.
struct Stage {
    Stage(ComputeDevice& device, const std::string& scene,
          const std::vector<std::string>& overrides = {})
        : model(model_of("[simulation]\nduration = 1\n" + scene, overrides)),
          state(moment_of(model, 0, model.particles)),
          renderer(device, scenery_with_grid(model)) {
        look.width = 161;
        look.height = 121;
        look.quality = Quality::draft;
        look.background = {0, 0, 0};
        look.legend = false;
        camera.distance = 10;
    }

    Picture draw() {
        renderer.load(state);
        return {renderer.draw(camera, look).download()};
    }
    [[nodiscard]] Vector pixel(const Vector& point) const { return camera.project(point, look); }
    Vector light_at(const Vector& point) { return draw().light(pixel(point)); }
    // In the last picture. The name is empty for the background.
    std::optional<Pick> pick(const Vector& point) {
        return renderer.pick(std::uint32_t(pixel(point).x()), std::uint32_t(pixel(point).y()));
    }
    std::string name_at(const Vector& point) {
        const std::optional<Pick> found = pick(point);
        return found ? renderer.scenery().parts[found->part].name : "";
    }

    Model model;
    Moment state;
    Renderer renderer;
    Look look;
    Camera camera;
};

// Points with no springs are spheres of half the spacing.
inline std::string spheres(const std::string& points) {
    return "spacing = 1\n[[network]]\nname = 'balls'\nmass = 1\nstiffness = 1\nsprings = "
           "[]\npoints = " +
           points + "\n";
}

inline const std::string calm_pool = R"(spacing = 0.1
[[fluid]]
name = "water"
box = { min = [-1, -1, 0], max = [1, 1, 0.6] }
[[wall]]
name = "tank"
box = { min = [-1, -1, 0], max = [1, 1, 1.5] }
container = true
open = ["+z"]
)";

}  // namespace springtide::staging
