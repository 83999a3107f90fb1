#include "engine/step/gauges.hpp"

#include "engine/model/diagnostics/rigid_fit.hpp"
#include "engine/step/contact_constants.hpp"

namespace springtide {

template <class Real>
Gauges<Real>::Gauges(const Model& model, const ParticleStore<Real>& store)
    : model_(model),
      store_(store),
      lengths_(contact_constants(model, store.layout)),
      partials_(device_, 2 * std::clamp<std::size_t>((store.capacity() + store.solids.size()) / 64,
                                                     1, 32768)),
      fewer_partials_(device_, std::min<std::size_t>(partials_.size(), 512)) {}

template <class Real>
Load Gauges<Real>::load_of(const ParticleStore<Real>& layer, const Vectors& forces,
                           const Vector& about, typename K::IdRange ids, bool wraps) {
    const auto items = std::uint32_t(partials_.size() / 2);
    store_.kernels.sum_loads(items, items, store_.grid(), lengths_, store_.layout.spot_of(about),
                             int(wraps), ids, layer.starts, layer.sorted.cells,
                             layer.sorted.positions, layer.sorted.tags, forces, partials_);
    return load_of(partials_);
}

template <class Real>
Load Gauges<Real>::load_of(const Vectors& pairs) {
    const auto fold = [&](const Vectors& from, Vectors& into) {
        store_.kernels.sum_vectors(into.size(), std::uint32_t(into.size()),
                                   std::uint32_t(from.size()), from, into);
    };
    if (&pairs != &partials_) fold(pairs, partials_);
    fold(partials_, fewer_partials_);
    const auto sums = fewer_partials_.download();
    Load total;
    for (std::size_t k = 0; k < sums.size(); k += 2)
        total += {to_vector(sums[k]), to_vector(sums[k + 1])};
    return total;
}

template <class Real>
double Gauges<Real>::fluid_in(const FluidBox& box) {
    if (rest_densities_.size() == 0) {
        std::vector<Real> densities;
        densities.reserve(model_.scene.fluids.size());
        for (const FluidDefinition& fluid : model_.scene.fluids)
            densities.push_back(Real(fluid.density));
        rest_densities_ = {device_, densities};
    }
    const auto shifts = std::ranges::find(store_.fields, "shift", &FieldDefinition::name);
    const bool shifted = shifts != store_.fields.end();
    const auto& fluid = store_.sorted;
    const auto items = std::uint32_t(partials_.size());
    const typename K::MeasuredBox measured{
        store_.layout.spot_of(box.centre), to_vec3<Real>(box.half),
        to_vec3<Real>(box.axis ? Vector(Vector::Unit(*box.axis)) : Vector(Vector::Zero())),
        Real(model_.scene.simulation.spacing)};
    const Vectors velocities = shifted ? shifts->values.template as<typename K::Vec4>()
                                       : fluid.motions.template as<typename K::Vec4>();
    store_.kernels.sum_in_box(items, items, store_.grid(), store_.slab(), lengths_, measured,
                              rest_densities_, store_.starts, fluid.cells, fluid.positions,
                              fluid.motions, fluid.tags, int(shifted), velocities, partials_);
    const Load halves = load_of(partials_);
    return model_.ranks->sum(halves.force.x() + halves.moment.x());
}

template <class Real>
BodyMotion Gauges<Real>::motion_of(std::size_t body) {
    const Structure& structure = *model_.structure;
    const SolidObject& points = structure.objects[body];
    if (!rests_.contains(body)) {
        const Vector centre = centre_at_rest(structure, body);
        std::vector<typename K::Vec4> rests(points.count);
        for (std::size_t k = 0; k < rests.size(); ++k)
            rests[k] = K::vec4(to_vec3<Real>(structure.rest[points.first + k] - centre), 0);
        rests_.try_emplace(body, device_, rests);
    }
    const std::uint32_t items = std::min(points.count / 16 + 1, 2048U);
    if (body_sums_.size() < items) body_sums_ = {device_, items};

    // Offsets from a cell in the body keep their digits wherever it has gone.
    const SolidPoints<Real>& solids = store_.solids;
    const auto origin = solids.homes.at(points.first + points.count / 2);
    store_.kernels.sum_body_motion(items, items, store_.grid(), origin, points.first, points.count,
                                   rests_.at(body), solids.homes, solids.positions, solids.motions,
                                   solids.tags, body_sums_);
    const auto matrix_of = [](const typename K::Triple& columns) {
        return (Eigen::Matrix3d() << to_vector(columns.a), to_vector(columns.b),
                to_vector(columns.c))
            .finished();
    };
    PointSums sums;
    for (const auto& part : body_sums_.download(items)) {
        sums.mass += double(part.mass);
        sums.place += to_vector(part.place);
        sums.velocity += to_vector(part.velocity);
        sums.place_cross_velocity += to_vector(part.place_cross_velocity);
        sums.place_by_rest += matrix_of(part.place_by_rest);
        sums.place_by_place += matrix_of(part.place_by_place);
    }
    BodyMotion motion = motion_from(sums, model_.dimensions());
    motion.centre +=
        Vector(store_.layout.coordinate(0, origin.x, 0), store_.layout.coordinate(1, origin.y, 0),
               store_.layout.coordinate(2, origin.z, 0));
    return motion;
}

template class Gauges<float>;
template class Gauges<double>;

}  // namespace springtide
