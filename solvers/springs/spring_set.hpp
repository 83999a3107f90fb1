// A list of springs on a device, laid out for gathering or for scattering.
#pragma once

#include <array>
#include <optional>

#include "engine/base/vector.hpp"
#include "engine/model/springs.hpp"
#include "engine/step/accumulator.hpp"
#include "solvers/springs/point_layout.hpp"

namespace springtide {

struct SpringSetOptions {
    bool scatter = false;
    std::optional<PointLayout> layout;  // from the springs, if absent
    // Whether a spring may grow beyond LONGEST_NEAR_SPRING, 48 search radii. If it does and this is
    // false, FAULT_DEFORMED is raised. If it is true, the points' homes are read.
    bool far = false;
    std::uint32_t first_id = 0;  // of point 0, for faults
    // Ends that lie at random are taken in ranges of about this size: the half of an H100's L2
    // cache that each multiprocessor is near. That takes over a quarter off a graph of two million
    // points.
    std::size_t cache_bytes = 24'000'000;
    std::span<const std::uint32_t> broken{};  // the springs that start so, in order
    // Where the points lie at rest, if that is known. They may then be renumbered, on the inside.
    std::span<const Vector> places{};
};

template <class Real>
class SpringSet {
  public:
    using K = kernels::Source<Real>;

    // Points in order of index. A position's w is 1, or 0 to take the point's springs away. Buffers
    // that are not read may be empty: motions without damping, and homes without `far`.
    struct Points {
        const Buffer<typename K::Position>& positions;
        const Buffer<typename K::Vec4>& motions;
        const Buffer<typename K::Home>& homes;
    };

    // The grid gives the length of a fixed-point unit.
    SpringSet(const Kernels<Real>& kernels, const typename K::Grid& grid, double units_per_metre,
              std::size_t points, const Springs& springs, const SpringSetOptions& options);

    [[nodiscard]] bool scatters() const { return scatter_; }

    // A spring that is overstretched pulls no more, and breaks for good if the clock's step is not
    // 0.
    void add_forces(Points points, Buffer<typename K::Clock>& clock, Accumulator<Real>& forces);

    // The indices of the springs that have broken, in order. This waits for the device.
    [[nodiscard]] std::vector<std::uint32_t> broken() const;

  private:
    // The links whose other ends lie in one range of points.
    struct Pass {
        typename K::SpringConstants constants;
        std::uint32_t ends;  // in the range
        Buffer<std::uint32_t> slice_starts;
        Buffer<typename K::LinkRow> rows;
        Buffer<std::uint32_t> keys;
        Buffer<Real> rests;
        Buffer<typename K::SpringMaterial> materials;
        Buffer<typename K::Vec4> partials;
        std::vector<Buffer<typename K::Fold>> folds;
        // If any can break: the index and the place of each spring that has a link here.
        std::vector<std::array<std::uint32_t, 2>> places;
    };

    class Builder;
    using SpringKernel = decltype(Kernels<Real>::gather_springs);

    [[nodiscard]] const SpringKernel& kernel_for(const Pass& pass) const;

    const Kernels<Real>& kernels_;
    typename K::Grid grid_;
    bool scatter_;
    std::vector<Pass> passes_;
    Buffer<std::uint32_t> order_{kernels_.device, 0};  // the point of each number, if renumbered
    Buffer<typename K::PointRecord> records_{kernels_.device, 0};
};

}  // namespace springtide
