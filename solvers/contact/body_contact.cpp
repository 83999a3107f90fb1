#include "solvers/contact/body_contact.hpp"

#include <algorithm>
#include <bit>

#include "engine/step/contact_constants.hpp"
#include "engine/step/saved_store.hpp"

namespace springtide {
namespace {

template <class Real>
auto faces_of(const Model& model, const SoftSurfaces& surfaces) {
    using K = kernels::Source<Real>;
    const Structure& structure = *model.structure;
    std::vector<typename K::ContactFace> faces;
    for (const Facet& facet : surfaces.facets) {
        const std::size_t f = faces.size();
        const auto& beyond = surfaces.beyond[f];
        Vector centre = -structure.rest[structure.objects[facet.body].first];
        double mass = never;
        for (int k = 0; k < model.dimensions(); ++k) {
            centre += structure.rest[facet.corners[k]] / model.dimensions();
            mass = std::min(mass, structure.mass[facet.corners[k]]);
        }
        faces.push_back(
            {std::bit_cast<typename K::Corners>(facet.corners),
             K::vec4(to_vec3<Real>(centre), Real(contact_crushed * surfaces.thicknesses[f])),
             {beyond[0], beyond[1], beyond[2]},
             Real(mass),
             Real(surfaces.depths[f]),
             facet.body});
    }
    return faces;
}

template <class Real>
auto surfaces_of(const Model& model) {
    std::vector<typename kernels::Source<Real>::Surface> surfaces;
    for (std::size_t k = 0; k < model.scene.bodies.size(); ++k) {
        const BodyDefinition& body = model.scene.bodies[k];
        surfaces.push_back({material_of<Real>(body.friction, body.restitution),
                            Real(model.margin_of(k)), int(body.model == BodyModel::cloth),
                            int(body.self_contact)});
    }
    return surfaces;
}

template <class Real>
auto points_of(const Structure& structure, const std::vector<SoftPoint>& points) {
    using K = kernels::Source<Real>;
    std::vector<typename K::SurfacePoint> listed;
    listed.reserve(points.size());
    for (const SoftPoint& point : points) {
        const Vector rest =
            point.among(structure.rest) - structure.rest[structure.objects[point.body].first];
        listed.push_back({K::vec4(to_vec3<Real>(rest), Real(point.along)), point.from, point.to,
                          Real(point.mass), Real(point.depth), point.body, point.first_facet,
                          point.end_facet, int(point.whole_edge)});
    }
    return listed;
}

std::vector<std::uint32_t> corners_of(const std::vector<SoftPoint>& points) {
    std::vector<std::uint32_t> corners;
    if (std::ranges::none_of(points, &SoftPoint::whole_edge)) return corners;
    corners.reserve(points.size());
    for (const SoftPoint& point : points)
        corners.push_back(point.from == point.to ? point.from : NO_INDEX);
    return corners;
}

// As many as leave the launch within this many threads on each of a GPU's multiprocessors.
std::uint32_t idle_bits_for(const DeviceInfo& device, std::size_t points) {
    constexpr std::size_t threads_of_a_unit = 1024;
    constexpr std::uint32_t most_bits = 5;
    std::uint32_t bits = 0;
    while (device.gpu && bits < most_bits &&
           points << (bits + 1) <= threads_of_a_unit * device.units)
        ++bits;
    return bits;
}

}  // namespace

template <class Real>
BodyContact<Real>::BodyContact(const Model& model, const SoftSurfaces& surfaces,
                               ParticleStore<Real>& store, ContactLoads<Real>& loads)
    : store_(store),
      loads_(loads),
      device_(store.kernels.device),
      constants_(contact_constants(model, store.layout, store.solids.in_patches)),
      surfaces_(device_, surfaces_of<Real>(model)),
      point_count_(surfaces.points.size()),
      points_(device_, loads.share.own_of(points_of<Real>(*model.structure, surfaces.points))),
      around_(device_, surfaces.around),
      faces_(device_, faces_of<Real>(model, surfaces)),
      corners_(corners_of(surfaces.points)),
      idle_bits_(idle_bits_for(device_.info(), points_.size())),
      slots_(touches_of_a_point(model.scene)) {
    static_assert(contact_touches == MOST_TOUCHES && SoftSurfaces::no_corner == NO_INDEX);
    keys_.clear();
    const Ranks& ranks = loads.share.ranks;
    if (!ranks.several() || corners_.empty()) return;
    Routes owned(ranks.count());
    for (std::size_t s = 0; s < corners_.size(); ++s) {
        if (corners_[s] != NO_INDEX) owned[loads.share.owner_of(s)].push_back(corners_[s]);
    }
    std::tie(sent_, received_) =
        Halo<Real>::PointLists::between_all(device_, std::move(owned), ranks.rank());
}

template <class Real>
void BodyContact<Real>::find_touches(Buffer<typename K::Clock>& clock) {
    const Kernels<Real>& kernels = store_.kernels;
    const SolidPoints<Real>& solids = store_.solids;
    const int has_edges = int(!corners_.empty());
    starts_.clear();
    kernels.pose_faces(faces_.size(), store_.whole_grid(), constants_, has_edges, faces_, felt_,
                       solids.homes, solids.positions, poses_, pressed_, centres_, cells_, starts_,
                       arrivals_);
    scan_(starts_);
    kernels.list_faces(faces_.size(), constants_, surfaces_, faces_, poses_, centres_, cells_,
                       starts_, arrivals_, listed_, keys_);
    kernels.touch_bodies(points_.size() << idle_bits_, store_.whole_grid(), constants_, idle_bits_,
                         slots_, first_load_, has_edges, clock, surfaces_, points_, around_, faces_,
                         poses_, pressed_, starts_, keys_, listed_, solids.homes, solids.positions,
                         solids.motions, solids.tags, slips_, exits_, felt_, loads_.loads,
                         loads_.heads);
    if (sent_ && received_) store_.halo->exchange_points(Cargo().add(felt_), *sent_, *received_);
}

template <class Real>
void BodyContact<Real>::save(SavedState& state) const {
    put_rows(state, "touches/soft", loads_.share.all_of(slips_.download(), slots_), 4);
    put_rows(state, "touches/soft_exit", loads_.share.all_of(exits_.download(), slots_), 4);
}

template <class Real>
void BodyContact<Real>::restore(const SavedState& state) {
    forget();
    if (!state.has("touches/soft_exit")) return;
    const auto rows_of = [&](const char* name) {
        return get_rows<typename K::Vec4>(state, name, point_count_ * slots_, 4);
    };
    const auto slips = rows_of("touches/soft");
    slips_.upload(loads_.share.own_of(slips, slots_));
    exits_.upload(loads_.share.own_of(rows_of("touches/soft_exit"), slots_));
    std::vector<Real> felt(felt_.size());
    for (std::size_t k = 0; k < corners_.size() * slots_; ++k) {
        if (const std::uint32_t point = corners_[k / slots_]; point != NO_INDEX)
            felt[point] = std::max(felt[point], slips[k].w);
    }
    felt_.upload(felt);
}

template class BodyContact<float>;
template class BodyContact<double>;

}  // namespace springtide
