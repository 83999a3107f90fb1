#include "solvers/machines/machine_terms.hpp"

#include "engine/step/contact_constants.hpp"
#include "solvers/machines/joint_term.hpp"
#include "solvers/machines/line_term.hpp"

namespace springtide {
namespace {

// Moves the points that are pinned to moving walls.
template <class Real>
class WallPins final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;

    WallPins(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks,
             const std::vector<typename K::RigidPoint>& points)
        : store_(store),
          tracks_(tracks),
          constants_(contact_constants(model, store.layout)),
          points_(store.kernels.device, points) {}

    [[nodiscard]] bool idle() const override { return true; }
    void drift_solids(Buffer<typename K::Clock>& /*clock*/) override {
        SolidPoints<Real>& solids = store_.solids;
        store_.kernels.carry_points(points_.size(), store_.whole_grid(), constants_, 1, points_,
                                    tracks_.poses(), solids.homes, solids.positions,
                                    solids.motions);
    }

  private:
    ParticleStore<Real>& store_;
    Tracks<Real>& tracks_;
    typename K::ContactConstants constants_;
    Buffer<typename K::RigidPoint> points_;
};

}  // namespace

template <class Real>
void MachineTerms<Real>::add_to(std::vector<Term<Real>*>& terms, RigidTerm<Real>& rigid,
                                Tracks<Real>& tracks, const std::vector<WallParticle>& walls,
                                const ParticleStore<Real>* boundary) {
    const Structure& structure = *model_.structure;
    if (!model_.scene.joints.empty()) {
        auto joints = std::make_unique<JointTerm<Real>>(model_, store_, rigid, tracks);
        joints_ = joints.get();
        terms_.push_back(std::move(joints));
    }
    std::vector<typename kernels::Source<Real>::RigidPoint> points;
    for (const Pin& pin : structure.pins) {
        if (!pin.to) continue;
        const auto wall = carrier_of(model_.scene, structure, *pin.to).wall;
        if (!wall) continue;
        const Vector pivot = model_.scene.walls[*wall].motion->pivot();
        for (const std::uint32_t point : pin.points)
            points.push_back(
                {to_vec3<Real>(structure.rest[point] - pivot), point, tracks.of_wall(*wall), 1});
    }
    if (!points.empty())
        terms_.push_back(std::make_unique<WallPins<Real>>(model_, store_, tracks, points));
    if (!structure.segments.empty())
        terms_.push_back(std::make_unique<LineTerm<Real>>(model_, store_, tracks, walls, boundary));
    for (const auto& term : terms_) terms.push_back(term.get());
}

template <class Real>
std::vector<double> MachineTerms<Real>::joint_coordinates() const {
    return joints_ ? joints_->coordinates() : std::vector<double>();
}

template <class Real>
JointReading MachineTerms<Real>::read_joint(std::size_t joint) const {
    return joints_->read(joint);
}

template <class Real>
Load MachineTerms<Real>::load_on_pin(const Pin& pin, const Vector& about) const {
    if (pin.points.empty()) return {};
    const std::uint32_t first = pin.points.front();
    const auto span_of = [&]<class Value>(const Buffer<Value>& buffer) {
        std::vector<Value> values(pin.points.back() + 1 - first);
        buffer.download(values.data(), values.size(), first);
        return values;
    };
    const auto forces = span_of(store_.solids.forces.sums);
    const auto homes = span_of(store_.solids.homes);
    const auto positions = span_of(store_.solids.positions);
    Load load;
    for (const std::uint32_t point : pin.points) {
        const std::size_t k = point - first;
        load.add(
            store_.layout.point_at(positions[k], homes[k]) - about,
            to_vector(forces[k]) + model_.structure->mass[point] * model_.scene.simulation.gravity);
    }
    return load;
}

template class MachineTerms<float>;
template class MachineTerms<double>;

}  // namespace springtide
