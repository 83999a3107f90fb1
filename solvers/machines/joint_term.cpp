#include "solvers/machines/joint_term.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include "engine/step/contact_constants.hpp"

namespace springtide {

template <class Real>
struct JointTerm<Real>::Tables {
    std::vector<typename M::Mechanism> mechanisms;
    std::vector<typename M::JointLevel> levels;
    std::vector<typename M::Member> members;
    std::vector<typename M::BlockPlace> places;
    std::vector<std::uint32_t> lists;
    std::vector<typename M::Joint> joints;

    void list(const std::vector<std::uint32_t>& values, std::uint32_t& first, std::uint32_t& end) {
        first = std::uint32_t(lists.size());
        lists.insert(lists.end(), values.begin(), values.end());
        end = std::uint32_t(lists.size());
    }
    void begin_level() {
        levels.push_back({std::uint32_t(joints.size()), std::uint32_t(places.size())});
    }
};

template <class Real>
JointTerm<Real>::JointTerm(const Model& model, ParticleStore<Real>& store, RigidTerm<Real>& rigid,
                           Tracks<Real>& tracks)
    : model_(model),
      store_(store),
      rigid_(rigid),
      tracks_(tracks),
      constants_(contact_constants(model, store.layout)) {
    static_assert(unsigned(JointKind::hinge) == JOINT_HINGE &&
                  unsigned(JointKind::slider) == JOINT_SLIDER &&
                  unsigned(JointKind::ball) == JOINT_BALL);
    Tables tables;
    for (const Mechanism& mechanism : mechanisms_of(model)) lay_out(mechanism, tables);
    tables.begin_level();
    mechanisms_ = {device_, tables.mechanisms};
    levels_ = {device_, tables.levels};
    members_ = {device_, tables.members};
    places_ = {device_, tables.places};
    lists_ = {device_, tables.lists};
    blocks_ = {device_, tables.places.size()};
    joints_.upload(tables.joints);
    drives_.clear();
    stopped_clock_.clear();
}

template <class Real>
auto JointTerm<Real>::record_of(const PlannedJoint& planned) const -> typename M::Joint {
    const JointDefinition& given = model_.scene.joints[planned.index];
    const auto end_of = [&](const Carrier& carrier) -> typename M::JointEnd {
        Vector origin = given.at;
        if (carrier.rigid) origin = model_.structure->rigid_bodies[*carrier.rigid].origin;
        if (carrier.wall) origin = model_.scene.walls[*carrier.wall].motion->pivot();
        return {store_.layout.spot_of(given.at), to_vec3<Real>(given.at - origin),
                carrier.rigid.value_or(NO_INDEX),
                carrier.wall ? tracks_.of_wall(*carrier.wall) : NO_INDEX};
    };
    const auto axis = [&](int k) { return to_vec3<Real>(planned.rows.basis.col(k)); };
    const auto [lower, upper] = given.limits.value_or(std::array{-never, never});
    typename M::Joint joint{};
    joint.first = end_of(planned.ends[0]);
    joint.second = end_of(planned.ends[1]);
    joint.basis = {axis(0), axis(1), axis(2)};
    joint.lower = Real(lower);
    joint.upper = Real(upper);
    joint.stiffness = Real(given.stiffness);
    joint.damping = Real(given.damping);
    joint.effort = Real(given.effort);
    joint.kind = unsigned(given.kind);
    joint.free_row = planned.rows.free_row ? 1U << *planned.rows.free_row : 0;
    joint.held = given.speed ? joint.free_row : 0;
    for (unsigned row = 0; row < 6; ++row) {
        joint.least_pivots.at[row] = Real(std::max(planned.least_pivots[row], -1e6));
        joint.held |= unsigned(planned.rows.held[row]) << row;
    }
    return joint;
}

template <class Real>
void JointTerm<Real>::lay_out(const Mechanism& mechanism, Tables& tables) {
    const auto first = std::uint32_t(tables.joints.size());
    const auto first_level = std::uint32_t(tables.levels.size());
    const auto first_member = std::uint32_t(tables.members.size());
    // Each column adds to these for the joints and the blocks that come after it.
    std::vector<std::vector<std::uint32_t>> lefts(mechanism.joints.size());
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint32_t>> updates;
    std::map<std::uint32_t, std::vector<std::uint32_t>> ends;
    for (std::uint32_t j = 0; j < mechanism.joints.size(); ++j) {
        const PlannedJoint& planned = mechanism.joints[j];
        if (j == 0 || std::ranges::binary_search(mechanism.level_ends, j)) tables.begin_level();
        slots_[planned.index] = first + j;
        first_coordinates_[planned.index] = planned.first_coordinate;
        for (std::uint32_t side = 0; side < 2; ++side) {
            if (const auto rigid = planned.ends[side].rigid)
                ends[*rigid].push_back(2 * (first + j) + side);
        }
        auto joint = record_of(planned);
        tables.list(lefts[j], joint.first_left, joint.end_left);
        const auto add_block = [&](std::uint32_t row) {
            typename M::BlockPlace place{first + row, first + j, 0, 0};
            tables.list(updates[{row, j}], place.first_update, place.end_update);
            tables.places.push_back(place);
        };
        joint.first_block = std::uint32_t(tables.places.size());
        add_block(j);
        const std::uint32_t below = joint.first_block + 1;
        for (std::uint32_t a = 0; a < planned.later.size(); ++a) {
            add_block(planned.later[a]);
            lefts[planned.later[a]].push_back(below + a);
            for (std::uint32_t b = 0; b <= a; ++b) {
                auto& pairs = updates[{planned.later[a], planned.later[b]}];
                pairs.push_back(below + a);
                pairs.push_back(below + b);
            }
        }
        joint.end_block = std::uint32_t(tables.places.size());
        tables.joints.push_back(joint);
    }
    for (const auto& [rigid, own] : ends) {
        typename M::Member member{rigid, 0, 0};
        tables.list(own, member.first_end, member.end_end);
        tables.members.push_back(member);
    }
    tables.mechanisms.push_back({first_level, std::uint32_t(tables.levels.size()), first_member,
                                 std::uint32_t(tables.members.size())});
}

template <class Real>
template <class Launched, class... Arguments>
void JointTerm<Real>::launch(const Launched& kernel, Arguments&&... arguments) {
    Launch groups(mechanisms_.size() * MECHANISM_THREADS);
    groups.batch = MECHANISM_THREADS;
    kernel(groups, std::forward<Arguments>(arguments)..., constants_, mechanisms_, levels_,
           members_, places_, lists_, joints_, rigid_.shapes(), tracks_.poses(), states_, works_,
           blocks_, inverse_inertias_, rigid_.states(), rigid_.poses());
}

template <class Real>
void JointTerm<Real>::use(Accumulate /*accumulate*/) {
    std::vector<typename M::JointState> states(count_);
    for (std::size_t k = 0; k < count_; ++k)
        states[slots_[k]].coordinate = Real(first_coordinates_[k]);
    states_.upload(states);
    works_.clear();
}

// The host says where each motor is, so that no error of its angle builds up over a long run.
template <class Real>
bool JointTerm<Real>::prepare(double time, double span, const Clock& /*clock*/) {
    no_time_passes_ = span == 0;
    std::vector<typename M::Drive> drives;
    for (std::size_t k = 0; k < count_; ++k) {
        const JointDefinition& joint = model_.scene.joints[k];
        if (!joint.speed) continue;
        auto [coordinate, duration] = driven_at(joint, first_coordinates_[k], time);
        if (joint.kind == JointKind::hinge)
            coordinate = std::remainder(coordinate, 2 * std::numbers::pi);
        drives.resize(count_);
        drives[slots_[k]] = {Real(coordinate), Real(*joint.speed), Real(duration)};
    }
    drives_.upload(drives);
    return false;
}

template <class Real>
void JointTerm<Real>::drift_solids(Clock& clock) {
    launch(close_joints_, store_.whole_grid(), drives_, clock);
    rigid_.carry(true);
}

// A step of no time is never recorded, so it may queue more than the others.
template <class Real>
void JointTerm<Real>::kick(Clock& clock) {
    launch(kick_joints_, store_.whole_grid(), drives_, AFTER_A_STEP, clock, clock);
    if (no_time_passes_) launch(load_joints_, clock);
    rigid_.carry(false);
}

template <class Real>
void JointTerm<Real>::kick_by_change(const Clock& clock, Clock& solid_clock) {
    launch(kick_joints_, store_.whole_grid(), drives_, AFTER_SUBSTEPS, clock, solid_clock);
    rigid_.carry(false);
}

// A row of the saved array has a joint's six forces, its coordinate and its stop.
template <class Real>
void JointTerm<Real>::save(SavedState& state) const {
    const auto states = states_.download();
    std::vector<Real> rows;
    for (const std::uint32_t slot : slots_) {
        rows.insert(rows.end(), states[slot].force.at, states[slot].force.at + 6);
        rows.push_back(states[slot].coordinate);
        rows.push_back(Real(states[slot].stop));
    }
    state.put("joints/state", std::move(rows), 8);
}

template <class Real>
void JointTerm<Real>::restore(const SavedState& state) {
    const auto rows = state.get<Real>("joints/state", 8 * count_);
    std::vector<typename M::JointState> states(count_);
    for (std::size_t k = 0; k < count_; ++k) {
        auto& joint = states[slots_[k]];
        std::copy_n(&rows[8 * k], 6, joint.force.at);
        joint.coordinate = rows[8 * k + 6];
        if (model_.scene.joints[k].limits)
            joint.stop = int(rows[8 * k + 7] > 0) - int(rows[8 * k + 7] < 0);
    }
    states_.upload(states);
    launch(kick_joints_, store_.whole_grid(), drives_, AFTER_RESTORING, stopped_clock_,
           stopped_clock_);
}

template <class Real>
JointReading JointTerm<Real>::read(std::size_t joint) const {
    const auto state = states_.at(slots_[joint]);
    const auto work = works_.at(slots_[joint]);
    const auto rigid =
        carrier_of(model_.scene, *model_.structure, model_.scene.joints[joint].between[1]).rigid;
    const auto origin = rigid_.states().at(rigid.value()).origin;
    const auto rows = M::plus_six(state.force, work.applied, 1);
    return {store_.layout.point_at(origin.position, origin.home) + to_vector(work.second_arm),
            {to_vector(M::times(work.basis, M::linear_of(rows))),
             to_vector(M::times(work.basis, M::angular_of(rows)))},
            double(state.coordinate)};
}

template <class Real>
std::vector<double> JointTerm<Real>::coordinates() const {
    const auto states = states_.download();
    std::vector<double> found;
    found.reserve(count_);
    for (const std::uint32_t slot : slots_) found.push_back(double(states[slot].coordinate));
    return found;
}

template class JointTerm<float>;
template class JointTerm<double>;

}  // namespace springtide
