// A device solver for one rank's slab of the fluid. Every call is collective, and probes give the
// whole scene's readings. What it loads, saves, restores and captures is its own part of the fluid.
#pragma once

#include "engine/model/machines/gauges.hpp"
#include "engine/step/halo.hpp"
#include "solvers/device_solver.hpp"

namespace springtide {

class SlabSolver : public DeviceSolver, public Resumable, public MachineGauges {
  public:
    // As in Halo and Stepper.
    virtual Slabs::Counts count_columns() = 0;
    virtual void copy_solids_from_leader() = 0;
};

// It has the memory that `sharing` allows it now, and is still to be loaded and started.
std::unique_ptr<SlabSolver> make_slab_solver(const Model& model, ComputeDevice& device,
                                             Precision precision, std::optional<PointLayout> layout,
                                             Sharing& sharing);

}  // namespace springtide
