// Lends a simulation's arrays to other libraries on the same device.
#include <fmt/format.h>

#include "api/objects/device_lock.hpp"
#include "api/objects/started.hpp"
#include "engine/base/errors.hpp"
#include "engine/step/particle_store.hpp"
#include "kernels/si_export/source.hpp"
#include "solvers/has_store.hpp"

namespace springtide::api {
namespace {

template <class Real>
class StoreViewProvider final : public ViewProvider {
  public:
    explicit StoreViewProvider(ParticleStore<Real>& store)
        : store_(store), device_(store.kernels.device) {}

    StateViews lend() override {
        const auto along = [&](int axis) { return Real(store_.layout.coordinate(axis, 0, 0)); };
        const typename K::Vec3 corner{along(0), along(1), along(2)};
        const Real nan = std::numeric_limits<Real>::quiet_NaN();
        const std::size_t count = store_.count();
        const auto& fluid = store_.sorted;
        const SolidPoints<Real>& solids = store_.solids;
        place_fluid_(count, store_.grid(), corner, fluid.cells, fluid.positions, fluid_points_);
        place_solids_(solids.size(), store_.grid(), corner, {nan, nan, nan}, solids.homes,
                      solids.positions, solid_points_);
        // Any stream may then read them.
        device_.finish();
        return {device_.info().backend == Backend::cuda ? device_.info().index : -1,
                views_of(count, fluid_points_, fluid.motions, fluid.tags),
                views_of(solids.size(), solid_points_, solids.motions, solids.tags)};
    }

  private:
    using K = kernels::SiExportSource<Real>;
    using Vectors = Buffer<typename K::Vec4>;
    using Tag = typename K::Tag;
    static constexpr bool is_single = std::is_same_v<Real, float>;
    static constexpr Precision precision = is_single ? Precision::single : Precision::double_;

    static ParticleViews views_of(std::size_t rows, const Vectors& points, const Vectors& motions,
                                  const Buffer<Tag>& tags) {
        constexpr auto real = is_single ? ArrayView::Type::float32 : ArrayView::Type::float64;
        const auto member = [&](std::size_t offset, ArrayView::Type type, std::size_t bytes) {
            char* const first = static_cast<char*>(tags.handle());
            return ArrayView{rows == 0 ? first : first + offset, type, rows, 1,
                             sizeof(Tag) / bytes};
        };
        return {.position = {points.handle(), real, rows, 3, 4},
                .velocity = {motions.handle(), real, rows, 3, 4},
                .id = member(offsetof(Tag, id), ArrayView::Type::int32, 4),
                .object = member(offsetof(Tag, object), ArrayView::Type::int32, 4),
                .mass = member(offsetof(Tag, mass), real, sizeof(Real))};
    }

    ParticleStore<Real>& store_;
    ComputeDevice& device_;
    const kernels::Program& program_ = kernels::program<kernels::SiExport>();
    Kernel<decltype(K::fluid_in_metres)> place_fluid_{device_, program_, "fluid_in_metres",
                                                      precision};
    Kernel<decltype(K::solids_in_metres)> place_solids_{device_, program_, "solids_in_metres",
                                                        precision};
    Vectors fluid_points_{device_, store_.capacity()};
    Vectors solid_points_{device_, store_.solids.size()};
};

std::unique_ptr<ViewProvider> view_provider_for(Solver& solver) {
    if (auto* const single = dynamic_cast<HasStore<float>*>(&solver))
        return std::make_unique<StoreViewProvider<float>>(single->store());
    return std::make_unique<StoreViewProvider<double>>(
        dynamic_cast<HasStore<double>&>(solver).store());
}

}  // namespace

StateViews Simulation::views() {
    if (const std::string backend = parts_->device.backend(); backend != "cuda" && backend != "cpu")
        throw InputError(fmt::format(
            "Only cuda and cpu can lend their memory, and this is {}. state() gives a copy.",
            backend));
    const DeviceLock lock(parts_->device.parts());
    parts_->settle(lock);
    if (!parts_->views) parts_->views = view_provider_for(*parts_->solver);
    parts_->lent = true;
    return parts_->views->lend();
}

}  // namespace springtide::api
