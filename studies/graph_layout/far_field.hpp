// The repulsion between nodes, on a device, in about n log n. kernels/graph/far_field.h has the
// method.
#pragma once

#include "engine/compute/scan.hpp"

namespace springtide::layout {

template <class Real>
class FarField {
  public:
    using K = kernels::Source<Real>;
    using Component = typename K::GraphComponent;
    using Positions = Buffer<typename K::Position>;
    using Tags = Buffer<typename K::Tag>;

    // The components' bundles are laid out here. The kernels and the tags must outlive this. A
    // cluster acts as one charge from `opening` of its radii away; more is slower and more exact.
    FarField(const Kernels<Real>& kernels, std::vector<Component> components, const Tags& tags,
             int dimensions, double units_per_length, double opening);

    // Sets each node's force.
    void repel(const Positions& positions, Buffer<typename K::Vec4>& forces);

  private:
    using Counts = Buffer<std::uint32_t>;

    void count();
    void sort(const Positions& positions);

    const Kernels<Real>& kernels_;
    const Tags& tags_;
    int dimensions_;
    Real units_per_length_;
    Real opening_;
    Buffer<typename K::NodeBundle> bundles_;
    Buffer<Component> components_;
    Buffer<typename K::CurveKey> keys_;
    Counts cells_;
    Counts starts_;
    Counts seats_;
    Counts members_;
    Counts bundled_;
    Counts levels_;
    Buffer<typename K::NodeCluster> clusters_;
    Scan<Real> scan_;
};

}  // namespace springtide::layout
