// Sorts what is drawn as spheres or as liquid into a particle store's grid. The store is its own,
// since a run file has none, and a simulation's holds no solids.
#pragma once

#include "engine/image/render/palette.hpp"
#include "engine/image/render/point_set.hpp"
#include "engine/step/particle_store.hpp"

namespace springtide {

class SphereGrid {
  public:
    SphereGrid(const RenderKernels& kernels, const Scenery& scenery)
        : kernels_(kernels),
          scenery_(scenery),
          no_starts_(kernels.device, 0),
          no_balls_(kernels.device, 0) {}

    // The bounds are those of the points.
    void sort(const PointSet& points, const Bounds& bounds, const Palette& palette,
              const Buffer<R::Material>& materials, const R::Vec4& clip);

    // These may be passed to a kernel before any sort, when the cells say that they hold nothing.
    [[nodiscard]] const R::Cells& cells() const { return cells_; }
    [[nodiscard]] const Buffer<std::uint32_t>& starts() const {
        return store_ ? store_->starts : no_starts_;
    }
    [[nodiscard]] const Buffer<R::Vec4>& balls() const {
        return store_ ? store_->sorted.motions : no_balls_;
    }
    [[nodiscard]] const Buffer<R::Tag>& tags() const { return store_->sorted.tags; }

  private:
    const RenderKernels& kernels_;
    const Scenery& scenery_;
    GridRequest request_;
    std::unique_ptr<ParticleStore<float>> store_;
    R::Cells cells_{};
    Buffer<std::uint32_t> no_starts_;
    Buffer<R::Vec4> no_balls_;
};

}  // namespace springtide
