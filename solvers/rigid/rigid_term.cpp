#include "solvers/rigid/rigid_term.hpp"

#include <cmath>

#include "engine/step/contact_constants.hpp"
#include "engine/step/saved_store.hpp"

namespace springtide {

template <class Real>
RigidTerm<Real>::RigidTerm(const Model& model, ParticleStore<Real>& store)
    : model_(model),
      store_(store),
      device_(store.kernels.device),
      constants_(contact_constants(model, store.layout)) {
    const Structure& structure = *model.structure;
    std::vector<typename K::RigidShape> shapes;
    std::vector<typename K::RigidPoint> points;
    std::vector<typename K::Mooring> moorings;
    std::vector<std::uint32_t> chunks;
    std::vector<std::uint32_t> bundles;
    for (const RigidBody& rigid : structure.rigid_bodies) {
        const SolidObject& object = structure.objects[rigid.body];
        const auto first_bundle = std::uint32_t(bundles.size());
        const auto first_mooring = std::uint32_t(moorings.size());
        // The three levels of the sum are then equally long.
        const auto count = std::uint32_t(object.count + rigid.tied.size());
        const auto chunk = std::uint32_t(std::ceil(std::cbrt(count)));
        for (std::uint32_t k = 0; k < count; ++k) {
            if (k % (chunk * chunk) == 0) bundles.push_back(std::uint32_t(chunks.size()));
            if (k % chunk == 0) chunks.push_back(std::uint32_t(points.size()));
            const bool tied = k >= object.count;
            const std::uint32_t point = tied ? rigid.tied[k - object.count] : object.first + k;
            points.push_back({to_vec3<Real>(structure.rest[point] - rigid.origin), point,
                              std::uint32_t(shapes.size()), int(tied)});
        }
        for (const MooringDefinition& line : model.scene.bodies[rigid.body].moorings) {
            moorings.push_back({store.layout.spot_of(line.anchor),
                                to_vec3<Real>(line.at - rigid.origin), Real(line.stiffness),
                                Real(line.damping), Real(line.rest_length), int(line.slack)});
        }
        const auto column = [&](int axis) {
            return to_vec3<Real>(rigid.inverse_inertia.col(axis));
        };
        shapes.push_back({.inverse_inertia = {column(0), column(1), column(2)},
                          .axle = to_vec3<Real>(rigid.axle),
                          .centre = to_vec3<Real>(rigid.centre - rigid.origin),
                          .mass = Real(rigid.mass),
                          .inverse_mass = Real(rigid.hinged ? 0 : 1 / rigid.mass),
                          .reach = Real(rigid.reach),
                          .first_bundle = first_bundle,
                          .end_bundle = std::uint32_t(bundles.size()),
                          .first_mooring = first_mooring,
                          .end_mooring = std::uint32_t(moorings.size()),
                          .id = structure.short_id(object.first)});
        const auto [home, position] = store.layout.home_of(rigid.placement * rigid.origin);
        const Eigen::Quaterniond turn(rigid.placement.linear());
        first_states_.push_back({{home, position},
                                 K::vec4(to_vec3<Real>(turn.vec()), Real(turn.w())),
                                 to_vec3<Real>(rigid.velocity),
                                 to_vec3<Real>(rigid.first_angular_momentum()),
                                 {},
                                 {},
                                 0});
        first_poses_.push_back(
            K::pose_of(store.whole_grid(), constants_, shapes.back(), first_states_.back()));
    }
    of_chunks_ = {device_, chunks.size()};
    wrenches_ = {device_, bundles.size()};
    bundles.push_back(std::uint32_t(chunks.size()));
    chunks.push_back(std::uint32_t(points.size()));
    shapes_.upload(shapes);
    touches_.clear();
    points_ = {device_, points};
    moorings_ = {device_, moorings};
    chunks_ = {device_, chunks};
    bundles_ = {device_, bundles};
}

template <class Real>
void RigidTerm<Real>::use(Accumulate /*accumulate*/) {
    states_.upload(first_states_);
    poses_.upload(first_poses_);
}

template <class Real>
void RigidTerm<Real>::carry(bool moved) {
    SolidPoints<Real>& solids = store_.solids;
    store_.kernels.carry_points(points_.size(), store_.whole_grid(), constants_, int(moved),
                                points_, poses_, solids.homes, solids.positions, solids.motions);
}

template <class Real>
void RigidTerm<Real>::drift_solids(Clock& clock) {
    store_.kernels.drift_rigid(shapes_.size(), store_.whole_grid(), constants_, clock, shapes_,
                               states_, poses_);
    if (!jointed_) carry(true);
}

template <class Real>
void RigidTerm<Real>::sum_wrenches(const Buffer<typename K::Vec4>& forces, bool touched) {
    store_.kernels.sum_wrenches(of_chunks_.size(), int(touched), chunks_, points_, poses_, forces,
                                touches_, of_chunks_);
    store_.kernels.fold_wrenches(wrenches_.size(), bundles_, of_chunks_, wrenches_);
}

template <class Real>
void RigidTerm<Real>::kick_by_change(const Clock& clock, Clock& solid_clock) {
    sum_wrenches(store_.solids.load_changes, false);
    store_.kernels.kick_rigid_by_change(shapes_.size(), store_.whole_grid(), constants_,
                                        Real(speed_limit_), clock, solid_clock, shapes_, wrenches_,
                                        states_, poses_);
    if (!jointed_) carry(false);
}

template <class Real>
void RigidTerm<Real>::kick(Clock& clock) {
    sum_wrenches(store_.solids.forces.sums, true);
    store_.kernels.kick_rigid(shapes_.size(), store_.whole_grid(), constants_,
                              to_vec3<Real>(model_.scene.simulation.gravity), Real(speed_limit_),
                              Real(touch_memory_), clock, shapes_, moorings_, wrenches_, states_,
                              poses_);
    if (!jointed_) carry(false);
}

template <class Real>
double RigidTerm<Real>::tension_in(std::size_t body, std::size_t mooring) {
    const std::vector<RigidBody>& bodies = model_.structure->rigid_bodies;
    const auto index = std::ranges::find(bodies, body, &RigidBody::body) - bodies.begin();
    store_.kernels.measure_tension(1, constants_, std::uint32_t(index), std::uint32_t(mooring),
                                   shapes_, moorings_, poses_, tension_);
    return double(tension_.at(0));
}

template <class Real>
void RigidTerm<Real>::save(SavedState& state) const {
    std::vector<typename K::Place> origins;
    std::vector<typename K::Vec4> turns;
    std::vector<Vector> rates;
    std::vector<Real> touches;
    for (const auto& body : states_.download()) {
        origins.push_back(body.origin);
        turns.push_back(body.turn);
        touches.push_back(body.touch);
        for (const auto& rate : {body.velocity, body.momentum, body.acceleration, body.torque})
            rates.push_back(to_vector(rate));
    }
    SavedStore<Real>::put_places(state, "rigid", store_.layout, origins);
    put_rows(state, "rigid/turn", turns, 4);
    state.put_vectors("rigid/rates", rates);
    state.put("rigid/touch", std::move(touches));
}

template <class Real>
void RigidTerm<Real>::restore(const SavedState& state) {
    const std::size_t count = states_.size();
    const auto origins = SavedStore<Real>::get_places(state, "rigid", store_.layout, count);
    const auto turns = get_rows<typename K::Vec4>(state, "rigid/turn", count, 4);
    const std::vector<Vector> rates = state.get_vectors("rigid/rates", 4 * count);
    const auto touches =
        state.has("rigid/touch") ? state.get<Real>("rigid/touch", count) : std::vector<Real>(count);
    std::vector<typename K::RigidState> bodies(count);
    for (std::size_t b = 0; b < count; ++b) {
        const auto rate = [&](std::size_t k) { return to_vec3<Real>(rates[4 * b + k]); };
        bodies[b] = {origins[b], turns[b], rate(0), rate(1), rate(2), rate(3), touches[b]};
    }
    states_.upload(bodies);
    const auto shapes = shapes_.download();
    std::vector<typename K::FramePose> poses(count);
    for (std::size_t b = 0; b < count; ++b)
        poses[b] = K::pose_of(store_.whole_grid(), constants_, shapes[b], bodies[b]);
    poses_.upload(poses);
}

template class RigidTerm<float>;
template class RigidTerm<double>;

}  // namespace springtide
