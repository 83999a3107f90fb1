#include "solvers/contact/body_contact.hpp"

#include <algorithm>
#include <bit>

#include "engine/model/elements.hpp"
#include "solvers/contact/saved_slips.hpp"

namespace springtide {
namespace {

template <class Real>
auto faces_of(const Model& model) {
    using K = kernels::Source<Real>;
    const Structure& structure = *model.structure;
    std::vector<typename K::ContactFace> faces;
    faces.reserve(structure.facets.size());
    for (const Facet& facet : structure.facets) {
        Vector centre = -structure.rest[structure.objects[facet.body].first];
        double mass = never;
        for (int k = 0; k < model.dimensions(); ++k) {
            centre += structure.rest[facet.corners[k]] / model.dimensions();
            mass = std::min(mass, structure.mass[facet.corners[k]]);
        }
        const Eigen::Matrix3d edges = edges_of(facet.corners, structure.rest, 3);
        const Vector side = model.dimensions() == 2 ? Vector::UnitY() : Vector(edges.col(1));
        const double behind = -edges.col(0).cross(side).normalized().dot(edges.col(2));
        faces.push_back({std::bit_cast<typename K::Corners>(facet.corners),
                         K::vec4(to_vec3<Real>(centre), Real(contact_crushed * behind)),
                         Real(mass * structure.objects[facet.body].heft), facet.body});
    }
    return faces;
}

}  // namespace

template <class Real>
BodyContact<Real>::BodyContact(const Model& model, ParticleStore<Real>& store,
                               const Surfaces<Real>& surfaces)
    : store_(store),
      surfaces_(surfaces),
      device_(store.kernels.device),
      faces_(device_, faces_of<Real>(model)) {
    keys_.clear();
}

template <class Real>
void BodyContact<Real>::use(Accumulate accumulate) {
    touches_ = {device_, accumulate == Accumulate::gather ? surfaces_.body_points : 0};
    slips_.clear();
}

template <class Real>
void BodyContact<Real>::begin_forces(Buffer<typename K::Clock>& clock) {
    const Kernels<Real>& kernels = store_.kernels;
    SolidPoints<Real>& solids = store_.solids;
    Accumulator<Real>& forces = solids.forces;
    starts_.clear();
    kernels.pose_faces(faces_.size(), store_.grid(), surfaces_.constants, faces_, solids.homes,
                       solids.positions, poses_, centres_, cells_, starts_, seats_, touchers_);
    scan_(starts_);
    kernels.list_faces(faces_.size(), surfaces_.constants, surfaces_.objects, faces_, poses_,
                       centres_, cells_, starts_, seats_, listed_, keys_);
    kernels.touch_bodies(surfaces_.body_points, store_.grid(), surfaces_.constants, clock,
                         surfaces_.objects, surfaces_.points, surfaces_.around, faces_, poses_,
                         starts_, keys_, listed_, solids.homes, solids.positions, solids.motions,
                         solids.tags, slips_, touchers_, touches_, forces.sums,
                         int(forces.scatters()), forces.sink, forces.totals);
    kernels.gather_touches(touches_.size(), surfaces_.points, surfaces_.around, touchers_, touches_,
                           forces.sums);
}

template <class Real>
void BodyContact<Real>::save(SavedState& state) const {
    save_slips(state, "solids/body_slip", 4, slips_, surfaces_, store_.solids.size());
}

template <class Real>
void BodyContact<Real>::restore(const SavedState& state) {
    restore_slips(state, "solids/body_slip", 4, slips_, surfaces_, store_.solids.size());
}

template class BodyContact<float>;
template class BodyContact<double>;

}  // namespace springtide
