// Surface tension, as a part of the SPH term.
#pragma once

#include <algorithm>

#include "solvers/sph/passes.hpp"

namespace springtide {

template <class Real>
class Tension {
  public:
    using K = kernels::Source<Real>;

    // It binds its buffers in `passes`.
    Tension(const Model& model, ParticleStore<Real>& store, Passes<Real>& passes)
        : store_(store),
          passes_(passes),
          tensions_(store.kernels.device, model.scene.fluids.size()),
          inward_(store.fields.template declare<Vec4>({.name = "colour_gradient"})),
          pulls_(store.fields.template declare<Vec4>({.name = "tension_gradient"})),
          normals_(store.fields.template declare<Vec4>({.name = "surface_normal"})),
          turnings_(store.fields.template declare<Real>({.name = "surface_turning"})) {
        std::vector<Real> tensions;
        tensions.reserve(model.scene.fluids.size());
        for (const FluidDefinition& fluid : model.scene.fluids)
            tensions.push_back(Real(fluid.surface_tension));
        tensions_.upload(tensions);
        has_interfaces_ = std::ranges::min(tensions) < std::ranges::max(tensions);
        passes.shared.tensions = tensions_;
        passes.shared.inward = inward_;
        passes.shared.pulls = pulls_;
        passes.shared.normals = normals_;
        passes.shared.turnings = turnings_;
    }

    // Call it between the density pass and the pressure pass. Interfaces are looked for among the
    // particles that `takes` names, as in PassOptions.
    void add_forces(int takes) {
        const auto arguments = passes_.between(passes_.fluid(), passes_.fluid());
        auto at_interfaces = arguments;
        at_interfaces.options.takes = takes;
        if (has_interfaces_) passes_.within(passes_.colour, at_interfaces);
        store_.update_ghosts(inward_);
        passes_.gather(passes_.normals, arguments);
        store_.update_ghosts(normals_);
        passes_.gather(passes_.turning, arguments);
        store_.update_ghosts(turnings_);
        passes_.gather(passes_.tension, arguments);
    }

  private:
    using Vec4 = typename K::Vec4;

    const ParticleStore<Real>& store_;
    const Passes<Real>& passes_;
    bool has_interfaces_ = false;  // between fluids of different tensions
    Buffer<Real> tensions_;
    Buffer<Vec4> inward_;
    Buffer<Vec4> pulls_;
    Buffer<Vec4> normals_;
    Buffer<Real> turnings_;
};

}  // namespace springtide
