// One level's nodes on a device, moving under their springs and their repulsion.
#pragma once

#include "solvers/springs/spring_set.hpp"
#include "studies/graph_layout/far_field.hpp"
#include "studies/graph_layout/forces.hpp"

namespace springtide::layout {

struct RelaxationOptions {
    int dimensions = 2;
    Accumulate accumulate = Accumulate::gather;  // of the springs; the repulsion always gathers
    double opening = 1;                          // of the far field
};

template <class Real>
class Relaxation {
  public:
    using K = kernels::Source<Real>;

    // The points and the repulsions are those that balance() gives.
    Relaxation(const Kernels<Real>& kernels, const Level& level, const Points& points,
               const std::vector<Repulsion>& repulsions, const RelaxationOptions& options);

    // Queues the steps, which slow to a halt. There is no round trip to the host.
    void settle(int steps);

    // These wait for the device.
    [[nodiscard]] Points points() const;
    [[nodiscard]] Points forces();

  private:
    void pull();

    const Kernels<Real>& kernels_;
    double units_per_length_;
    Buffer<typename K::Tag> tags_;
    Buffer<typename K::Position> positions_;
    Buffer<typename K::Vec4> moves_;
    Buffer<typename K::Vec4> pushes_;
    Buffer<typename K::Home> no_homes_;
    Buffer<typename K::Clock> clock_;  // for faults alone
    Accumulator<Real> pulls_;
    SpringSet<Real> springs_;
    FarField<Real> far_field_;
};

}  // namespace springtide::layout
