// Makes the images of a liquid's depth, thickness and tint.
#pragma once

#include "engine/image/passes/chain.hpp"
#include "engine/image/render/sphere_grid.hpp"

namespace springtide {

class Liquid {
  public:
    Liquid(const RenderKernels& kernels, const Scenery& scenery);

    // Finds the particles at the surface. This waits for the device.
    void shape(const SphereGrid& grid);

    void draw_depth(const R::View& view);

    // What gives its particles their colours.
    struct Paint {
        const PointSet& points;
        const Buffer<R::Material>& materials;
        const Buffer<float>& colours;
        R::Scale scale;
        bool tinted;
    };
    // After draw_depth(). The film's grain suits what is at the depth of `focus`.
    void expose(const R::View& view, float focus, const SphereGrid& grid, const Paint& paint);

    // Names the particles that the last depth image shows.
    void name_drops(const R::View& view, Buffer<std::uint32_t>& owners);

    [[nodiscard]] const Buffer<std::uint32_t>& depths() const { return smooth_; }
    [[nodiscard]] const Buffer<std::uint32_t>& rough_depths() const { return rough_; }
    [[nodiscard]] const R::Film& film() const { return film_; }
    [[nodiscard]] const Buffer<float>& thicknesses() const { return thicknesses_.samples<float>(); }
    [[nodiscard]] const Buffer<float>& tints() const { return tints_.samples<float>(); }

  private:
    void splat(const R::View& view, bool naming, Buffer<std::uint32_t>& owners);
    void load_film(const R::View& view, float focus);

    const RenderKernels& kernels_;
    float spacing_;
    int dimensions_;
    Buffer<R::Drop> drops_;
    Buffer<std::uint32_t> counter_;
    std::size_t drop_count_ = 0;
    Buffer<std::uint32_t> rough_;
    Buffer<std::uint32_t> between_;
    Buffer<std::uint32_t> smooth_;
    R::Film film_{};
    Buffer<std::uint32_t> sums_;
    Buffer<std::uint32_t> tint_sums_;
    DeviceImage developed_;
    DeviceImage thicknesses_;
    DeviceImage tints_;
    Chain blur_;
};

}  // namespace springtide
