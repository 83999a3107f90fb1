// The terms that a scene's joints, pins and lines need, and what their probes read.
#pragma once

#include "engine/model/machines/gauges.hpp"
#include "solvers/motion/tracks.hpp"
#include "solvers/rigid/rigid_term.hpp"

namespace springtide {

template <class Real>
class JointTerm;

template <class Real>
class MachineTerms {
  public:
    MachineTerms(const Model& model, ParticleStore<Real>& store) : model_(model), store_(store) {}

    // They must follow the rigid bodies, the tracks and every force on solids. `boundary` is the
    // layer of the moving boundary, or null if there is none. `walls` are as for SphTerm.
    void add_to(std::vector<Term<Real>*>& terms, RigidTerm<Real>& rigid, Tracks<Real>& tracks,
                const std::vector<WallParticle>& walls, const ParticleStore<Real>* boundary);

    // As in Particles.
    [[nodiscard]] std::vector<double> joint_coordinates() const;
    // As in MachineGauges.
    [[nodiscard]] JointReading read_joint(std::size_t joint) const;
    [[nodiscard]] Load load_on_pin(const Pin& pin, const Vector& about) const;

  private:
    const Model& model_;
    ParticleStore<Real>& store_;
    std::vector<std::unique_ptr<Term<Real>>> terms_;
    JointTerm<Real>* joints_ = nullptr;
};

}  // namespace springtide
