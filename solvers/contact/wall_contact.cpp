#include "solvers/contact/wall_contact.hpp"

#include <algorithm>

#include "solvers/contact/faces.hpp"
#include "solvers/contact/saved_slips.hpp"

namespace springtide {
namespace {

// A bit for each wall that comes within reach of a cell.
template <class Real>
std::vector<std::uint32_t> walls_near_cells(const Model& model, const GridLayout<Real>& layout) {
    using K = kernels::Source<Real>;
    const auto& grid = layout.grid();
    const Vector widths = layout.cell_widths();
    const Vector corner(layout.coordinate(0, 0, 0), layout.coordinate(1, 0, 0),
                        layout.coordinate(2, 0, 0));
    const Vector last(grid.x.cells - 1, grid.y.cells - 1, grid.z.cells - 1);
    const double reach = widths.norm() / 2 + model.scene.simulation.spacing / 2;
    const auto cell_of = [&](const Vector& point) -> Eigen::Vector3i {
        return (point - corner).cwiseQuotient(widths).cwiseMax(0).cwiseMin(last).cast<int>();
    };
    std::vector<std::uint32_t> nearby(grid.cell_count);
    for (std::size_t k = 0; k < model.solids.size(); ++k) {
        const WallSolid& wall = model.solids[k];
        if (wall.moves) {
            for (std::uint32_t& bits : nearby) bits |= 1U << (k % 32);
            continue;
        }
        // Corners of a grown shape reach further than its faces.
        const Vector room = Vector::Constant(2 * (reach + (wall.container ? wall.thickness : 0)));
        const Eigen::Vector3i from = cell_of(wall.region.bounds().min() - room);
        const Eigen::Vector3i to = cell_of(wall.region.bounds().max() + room);
        for (int z = from.z(); z <= to.z(); ++z) {
            for (int y = from.y(); y <= to.y(); ++y) {
                for (int x = from.x(); x <= to.x(); ++x) {
                    const Vector centre =
                        corner + widths.cwiseProduct(Vector(x + 0.5, y + 0.5, z + 0.5));
                    if (wall.contains(centre, -reach))
                        nearby[K::cell_at(grid, x, y, z)] |= 1U << (k % 32);
                }
            }
        }
    }
    return nearby;
}

}  // namespace

template <class Real>
WallContact<Real>::WallContact(const Model& model, ParticleStore<Real>& store,
                               const Surfaces<Real>& surfaces, Tracks<Real>& tracks)
    : store_(store),
      surfaces_(surfaces),
      tracks_(tracks),
      thickness_(Real(model.solids.front().thickness)),
      nearby_(store.kernels.device, walls_near_cells(model, store.layout)),
      walls_(store.kernels.device, model.solids.size()),
      faces_(store.kernels.device, 0),
      distances_(store.kernels.device, 0),
      slips_(store.kernels.device, surfaces.points.size()),
      stopped_clock_(store.kernels.device, 1),
      probed_(store.kernels.device, 0) {
    std::vector<typename K::ContactWall> walls;
    std::vector<typename K::WallFace> faces;
    std::vector<float> distances;
    for (std::size_t k = 0; k < model.solids.size(); ++k) {
        const WallDefinition& wall = model.scene.walls[k];
        auto& added = walls.emplace_back();
        added.belt = K::vec4(to_vec3<Real>(wall.velocity), Real(wall.friction));
        added.container = int(wall.container);
        added.track = tracks.of_wall(k);
        if (wall.motion) added.pivot = store.layout.spot_of(wall.motion->pivot());
        if (const auto field = distance_field_of(model.solids[k], model.scene.simulation.spacing,
                                                 model.dimensions())) {
            added.field_corner = store.layout.spot_of(field->corner, field->step);
            added.field_counts = {field->counts.x(), field->counts.y(), field->counts.z(),
                                  std::uint32_t(distances.size())};
            distances.insert(distances.end(), field->values.begin(), field->values.end());
            continue;
        }
        added.first_face = std::uint32_t(faces.size());
        append_faces(model.solids[k].region, store.layout, faces);
        added.end_face = std::uint32_t(faces.size());
    }
    walls_.upload(walls);
    faces_ = {store.kernels.device, faces};
    distances_ = {store.kernels.device, distances};
    stopped_clock_.clear();
}

template <class Real>
void WallContact<Real>::touch(std::uint32_t first_wall, std::uint32_t end_wall,
                              const Buffer<typename K::Clock>& clock, Vectors& forces) {
    const SolidPoints<Real>& solids = store_.solids;
    store_.kernels.touch_walls(surfaces_.points.size(), store_.grid(), surfaces_.constants,
                               first_wall, end_wall, thickness_, clock, nearby_, walls_, faces_,
                               distances_, tracks_.poses(), surfaces_.objects, surfaces_.points,
                               solids.homes, solids.positions, solids.motions, solids.tags, slips_,
                               forces);
}

template <class Real>
auto WallContact<Real>::forces_from(std::uint32_t wall) -> const Vectors& {
    if (probed_.size() == 0) probed_ = {store_.kernels.device, store_.solids.size()};
    probed_.clear();
    touch(wall, wall + 1, stopped_clock_, probed_);
    return probed_;
}

template <class Real>
void WallContact<Real>::save(SavedState& state) const {
    save_slips(state, "solids/wall_slip", 3, slips_, surfaces_, store_.solids.size());
}

template <class Real>
void WallContact<Real>::restore(const SavedState& state) {
    restore_slips(state, "solids/wall_slip", 3, slips_, surfaces_, store_.solids.size());
}

template class WallContact<float>;
template class WallContact<double>;

}  // namespace springtide
