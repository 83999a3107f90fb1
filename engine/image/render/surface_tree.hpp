// The triangles of walls and bodies on the device, in a tree for rays.
#pragma once

#include "engine/image/render/point_set.hpp"

namespace springtide {

class SurfaceTree {
  public:
    SurfaceTree(const RenderKernels& kernels, const Scenery& scenery);

    // Follows the points, and leaves out what this view should not see.
    void fit(const R::View& view, float slack, const PointSet& points,
             const Buffer<R::Material>& materials);

    Buffer<R::Triangle> triangles;
    Buffer<R::Plate> plates;
    Buffer<R::Node> nodes;
    Buffer<R::Vec4> normals;
    Buffer<R::Vec4> rests;  // the scenery's points, from the lowest corner of its bounds

  private:
    void grow(const Scenery& scenery, std::vector<R::Triangle>& list);
    void share_normals(const Scenery& scenery, std::vector<R::Triangle>& list);

    const RenderKernels& kernels_;
    std::vector<std::uint32_t> levels_;  // the first node of each, and then the number of nodes
    Buffer<std::uint32_t> fan_starts_;
    Buffer<std::uint32_t> fans_;
};

}  // namespace springtide
