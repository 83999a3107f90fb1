#include "engine/image/render/sphere_grid.hpp"

namespace springtide {
namespace {

// The grid's ends lie on multiples of this many cells. It is then seldom made again, and its cells
// are where they would be without the frames before.
constexpr double block = 8;
constexpr double most_cells = 4e6;

}  // namespace

void SphereGrid::sort(const PointSet& points, const Bounds& bounds, const Palette& palette,
                      const Buffer<R::Material>& materials, const R::Vec4& clip) {
    GridRequest wanted;
    wanted.radius = std::max(DROP_REACH * scenery_.fluid_spacing(), 2 * palette.largest_sphere);
    wanted.spacing = scenery_.fluid_spacing();
    wanted.particles = points.count();
    wanted.coarse = true;
    for (;; wanted.radius *= 2) {
        const Vector margin = Vector::Constant(wanted.radius);
        const double width = block * wanted.radius;
        wanted.domain.min() =
            ((bounds.min() - points.origin - margin) / width).array().floor() * width;
        wanted.domain.max() =
            ((bounds.max() - points.origin + margin) / width).array().ceil() * width;
        if (scenery_.dimensions == 2) {
            wanted.domain.min().y() = -wanted.radius / 2;
            wanted.domain.max().y() = wanted.radius / 2;
        }
        if (wanted.domain.volume() <=
            std::max(most_cells, 16.0 * points.count()) * std::pow(wanted.radius, 3))
            break;
    }
    if (!store_ || store_->capacity() < points.count() || request_.radius != wanted.radius ||
        !request_.domain.contains(wanted.domain) ||
        request_.domain.volume() > 4 * wanted.domain.volume()) {
        store_.reset();
        request_ = wanted;
        store_ = std::make_unique<ParticleStore<float>>(kernels_.device, request_,
                                                        points.places.size(), 0);
        store_->moved.positions.clear();
    }

    const Vector widths = store_->layout.cell_widths();
    const R::Grid& grid = store_->grid();
    cells_ = {to_vec3<float>(request_.domain.min()),
              to_vec3<float>(widths),
              to_vec3<float>(widths.cwiseInverse()),
              grid.x.cells,
              grid.y.cells,
              grid.z.cells,
              float(widths.prod() / std::pow(scenery_.fluid_spacing(), 3)),
              int(palette.largest_sphere > 0),
              int(palette.liquid)};
    auto& moved = store_->moved;
    kernels_.place_spheres(store_->capacity(), cells_, clip, points.count(), points.places,
                           points.tags, materials, moved.cells, moved.motions, moved.tags);
    store_->sort();
}

}  // namespace springtide
