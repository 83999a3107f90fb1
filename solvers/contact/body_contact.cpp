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

template <class Real>
auto seekers_of(const Structure& structure, const SoftSurfaces& surfaces) {
    std::vector<typename kernels::Source<Real>::Corners> seekers;
    if (std::ranges::none_of(surfaces.points, &SoftPoint::whole_edge)) return seekers;
    std::vector<std::uint32_t> place(structure.size());
    for (std::uint32_t s = 0; s < surfaces.points.size(); ++s) {
        if (surfaces.points[s].from == surfaces.points[s].to) place[surfaces.points[s].from] = s;
    }
    seekers.reserve(surfaces.facets.size());
    for (const Facet& facet : surfaces.facets)
        seekers.push_back(
            {place[facet.corners[0]], place[facet.corners[1]], place[facet.corners[2]], 0});
    return seekers;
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
      points_(device_, points_of<Real>(*model.structure, surfaces.points)),
      around_(device_, surfaces.around),
      faces_(device_, faces_of<Real>(model, surfaces)),
      seekers_(device_, seekers_of<Real>(*model.structure, surfaces)),
      idle_bits_(idle_bits_for(device_.info(), points_.size())),
      slots_(touches_of_a_point(model.scene)) {
    static_assert(contact_touches == MOST_TOUCHES && SoftSurfaces::no_corner == NO_INDEX);
    keys_.clear();
}

template <class Real>
void BodyContact<Real>::find_touches(Buffer<typename K::Clock>& clock) {
    const Kernels<Real>& kernels = store_.kernels;
    const SolidPoints<Real>& solids = store_.solids;
    starts_.clear();
    kernels.pose_faces(faces_.size(), store_.whole_grid(), constants_,
                       seekers_.size() > 0 ? slots_ : 0, faces_, seekers_, slips_, solids.homes,
                       solids.positions, poses_, pressed_, centres_, cells_, starts_, arrivals_);
    scan_(starts_);
    kernels.list_faces(faces_.size(), constants_, surfaces_, faces_, poses_, centres_, cells_,
                       starts_, arrivals_, listed_, keys_);
    kernels.touch_bodies(points_.size() << idle_bits_, store_.whole_grid(), constants_, idle_bits_,
                         slots_, first_load_, clock, surfaces_, points_, around_, faces_, poses_,
                         pressed_, starts_, keys_, listed_, solids.homes, solids.positions,
                         solids.motions, solids.tags, slips_, exits_, loads_.loads, loads_.heads);
}

template <class Real>
void BodyContact<Real>::save(SavedState& state) const {
    put_rows(state, "touches/soft", slips_.download(), 4);
    put_rows(state, "touches/soft_exit", exits_.download(), 4);
}

template <class Real>
void BodyContact<Real>::restore(const SavedState& state) {
    forget();
    if (!state.has("touches/soft_exit")) return;
    slips_.upload(get_rows<typename K::Vec4>(state, "touches/soft", slips_.size(), 4));
    exits_.upload(get_rows<typename K::Vec4>(state, "touches/soft_exit", exits_.size(), 4));
}

template class BodyContact<float>;
template class BodyContact<double>;

}  // namespace springtide
