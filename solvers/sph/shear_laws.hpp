// The fields and tables of viscosities that follow the rate of shear, as a part of the SPH term.
#pragma once

#include "engine/scene/rheology.hpp"
#include "solvers/sph/constants.hpp"
#include "solvers/sph/passes.hpp"

namespace springtide {

template <class Real>
class ShearLaws {
  public:
    using S = kernels::SphSignatures<Real>;

    // It binds its buffers in `passes`.
    ShearLaws(const Model& model, ParticleStore<Real>& store, Passes<Real>& passes)
        : model_(model),
          laws_(store.kernels.device, model.scene.fluids.size()),
          table_(store.kernels.device, table_of(model.scene)),
          viscosities_(store.fields.template declare<typename S::Viscosity>(
              {.name = "viscosity", .saved_columns = 4})),
          stresses_(store.kernels.device, 0) {
        const double h = model.numerics.smoothing_length;
        const double radius = model.numerics.support();
        const double dimensions = model.dimensions();
        const double volume = model.mean_volume;
        // The sum of falloff³ times the fourth power of the distance, deep in the fluid.
        const double spread =
            dimensions * (dimensions + 2) /
            (viscous_scale(model) * volume * kernel_slope(model) * std::pow(radius, 4));
        const bool elastic = bears_elastic_stress(model.scene);
        passes.shared.rheology = {
            .dimensions = Real(dimensions),
            .shearing = Real(dimensions * (dimensions + 2) / radius),
            .least_spread = Real(least_shear_support * spread),
            .pull = Real(viscous_scale(model) * volume * volume * kernel_slope(model) *
                         std::pow(radius, 3) / 4),
            .least_rate = Real(least_shear_rate),
            .per_log = Real(shear_rates_per_octave / std::numbers::ln2),
            .eddy_area =
                Real(std::pow(model.scene.sph.eddy_viscosity * model.scene.simulation.spacing, 2)),
            .most_eddy_area = Real(most_eddy_viscosity * h * h),
            .entries = tabulated_shear_rates,
            .elastic = int(elastic),
        };
        passes.shared.viscosity_laws = laws_;
        passes.shared.log_viscosities = table_;
        passes.shared.viscosities = viscosities_;
        if (elastic)
            passes.shared.stresses = stresses_ =
                store.fields.template declare<typename S::Symmetric>(
                    {.name = "stress", .carried = true, .saved_columns = 6});
        set_numerics(model.numerics);
    }

    void set_numerics(const Numerics& numerics) {
        const bool added = model_.scene.sph.artificial_viscosity.has_value();
        std::vector<typename S::ViscosityLaw> laws;
        for (const FluidDefinition& fluid : model_.scene.fluids) {
            const double artificial =
                fluid.density * artificial_viscosity_of(numerics, model_.scene, fluid);
            laws.push_back({.yield_stress = Real(fluid.rheology ? fluid.rheology->yield_stress : 0),
                            .shear_modulus = Real(shear_stiffness * numerics.bulk_modulus),
                            .least = Real(added ? 0 : artificial),
                            .added = Real(added ? artificial : 0)});
        }
        laws_.upload(laws);
    }

    [[nodiscard]] const Buffer<typename S::Viscosity>& viscosities() const { return viscosities_; }
    // It is empty unless a fluid has an elastic stress.
    [[nodiscard]] const Buffer<typename S::Symmetric>& stresses() const { return stresses_; }

  private:
    static std::vector<Real> table_of(const SceneDefinition& scene) {
        std::vector<Real> table;
        for (const FluidDefinition& fluid : scene.fluids) {
            for (int k = 0; k < tabulated_shear_rates; ++k)
                table.push_back(Real(
                    std::log(fluid.density * smooth_viscosity(fluid, tabulated_shear_rate(k)))));
        }
        return table;
    }

    const Model& model_;
    Buffer<typename S::ViscosityLaw> laws_;
    Buffer<Real> table_;
    Buffer<typename S::Viscosity> viscosities_;
    Buffer<typename S::Symmetric> stresses_;
};

}  // namespace springtide
