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
          fluids_(fluids),
          steepness_(Real(double(sph.compression) * model.numerics.smoothing_length)),
          spacing_(sph.spacing),
          push_(Real(2 * (model.dimensions() - 1) * store.layout.ticks_per_metre() *
                     double(sph.push))),
          tensions_(store.kernels.device, model.scene.fluids.size()),
          inward_(store.kernels.device, store.capacity()),
          pulls_(store.kernels.device, store.capacity()) {
        std::vector<Real> tensions;
        tensions.reserve(model.scene.fluids.size());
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
                                      fluid.tags, walls, near, starts, keys, layer.cells,
                                      layer.positions, inward_, pulls_);
        });
        const auto launch = [&](const auto& kernel, auto&&... rest) {
            kernel(store_.capacity(), store_.grid(), store_.starts, store_.keys, fluid.cells,
                   fluid.positions, inward_, rest...);
        };
        launch(store_.kernels.sph_normals, steepness_, normals_);
        launch(store_.kernels.sph_turning, spacing_, normals_, turnings_);
        launch(store_.kernels.sph_tension, push_, fluids_, fluid.motions, fluid.tags, normals_,
               turnings_, pulls_, store_.forces.sums);
    }

  private:
    ParticleStore<Real>& store_;

    const Buffer<typename K::Fluid>& fluids_;
    Real steepness_;
    Real spacing_;
    Real push_;
    Buffer<Real> tensions_;
    Buffer<typename K::Vec4> inward_;
    Buffer<typename K::Vec4> pulls_;
    Buffer<typename K::Vec4> normals_{store_.kernels.device, store_.capacity()};
    Buffer<Real> turnings_{store_.kernels.device, store_.capacity()};
};

}  // namespace springtide
