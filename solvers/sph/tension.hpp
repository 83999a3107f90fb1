// Surface tension, as a part of the SPH term.
#pragma once

#include <algorithm>

#include "engine/step/particle_store.hpp"

namespace springtide {

inline bool has_surface_tension(const Scene& scene) {
    return std::any_of(scene.fluids.begin(), scene.fluids.end(),
                       [](const FluidDefinition& fluid) { return fluid.surface_tension > 0; });
}

template <class Real>
class Tension {
  public:
    using K = kernels::Source<Real>;

    Tension(const Model& model, ParticleStore<Real>& store, const typename K::SphConstants& sph,
            const Buffer<typename K::Fluid>& fluids)
        : store_(store),
          sph_(sph),
          fluids_(fluids),
          tensions_(store.kernels.device, model.scene.fluids.size()),
          inward_(store.kernels.device, store.capacity()),
          pulls_(store.kernels.device, store.capacity()) {
        const double h = model.numerics.smoothing_length;
        constants_ = {Real(double(sph.compression) * h), Real(model.dimensions() - 1),
                      Real(h / 2 * store.layout.ticks_per_metre())};
        std::vector<Real> tensions;
        for (const FluidDefinition& fluid : model.scene.fluids)
            tensions.push_back(Real(fluid.surface_tension));
        tensions_.upload(tensions);
    }

    // `for_each_layer` hands its argument each layer that is no free surface.
    template <class ForEachLayer>
    void add_forces(ForEachLayer for_each_layer) {
        const auto& fluid = store_.sorted;
        inward_.clear();
        pulls_.clear();
        for_each_layer([&](int walls, const auto& near, const auto& starts, const auto& keys,
                           const auto& layer) {
            store_.kernels.sph_colour(store_.capacity(), store_.grid(), fluids_, tensions_,
                                      store_.starts, fluid.cells, fluid.positions, fluid.motions,
                                      fluid.tags, walls, near, starts, keys, layer.positions,
                                      inward_, pulls_);
        });
        store_.kernels.sph_tension(store_.capacity(), store_.grid(), sph_, constants_, fluids_,
                                   store_.starts, store_.keys, fluid.cells, fluid.positions,
                                   fluid.motions, fluid.tags, inward_, pulls_, store_.forces.sums);
    }

  private:
    ParticleStore<Real>& store_;
    const typename K::SphConstants& sph_;
    const Buffer<typename K::Fluid>& fluids_;
    typename K::TensionConstants constants_;
    Buffer<Real> tensions_;
    Buffer<typename K::Vec4> inward_;
    Buffer<typename K::Vec4> pulls_;
};

}  // namespace springtide
