// Reads the fluid at chosen points, for probes.
#pragma once

#include "solvers/sph/boundary.hpp"

namespace springtide {

template <class Real>
class PointSampler {
  public:
    using K = kernels::Source<Real>;

    explicit PointSampler(const ParticleStore<Real>& store) : store_(store) {}

    // As in Solver. Points that move are given again for each reading, so the buffers are kept.
    void watch(const std::vector<SamplePoint>& points) {
        const double units_per_metre = store_.layout.units_per_metre();
        std::vector<std::uint32_t> cells;
        std::vector<typename K::Position> positions;
        std::vector<typename K::SampleSite> sites;
        for (const SamplePoint& point : points) {
            const auto place = store_.layout.place_of(point.position);
            cells.push_back(place.cell);
            positions.push_back(place.position);
            sites.push_back(
                {K::vec4(to_vec3<Real>(point.normal), Real(point.screen_depth * units_per_metre)),
                 K::vec4(to_vec3<Real>(-point.acceleration / units_per_metre), 0)});
        }
        if (points.size() != cells_.size()) {
            cells_ = {device_, points.size()};
            positions_ = {device_, points.size()};
            sites_ = {device_, points.size()};
            samples_ = {device_, points.size()};
        }
        cells_.upload(cells);
        watched_cells_ = std::move(cells);
        positions_.upload(positions);
        sites_.upload(sites);
    }

    // `boundary` is null if nothing that the fluid meets moves.
    std::vector<FieldSample> sample(const typename K::SphConstants& constants,
                                    const Buffer<typename K::Vec3>& hydrostatic,
                                    const Buffer<typename K::Fluid>& fluids,
                                    const Buffer<typename K::FluidState>& states,
                                    const typename ParticleStore<Real>::FixedLayer& walls,
                                    const Boundary<Real>* boundary) {
        const auto& fluid = store_.sorted;
        const bool moves = boundary != nullptr;
        // Only the rank that owns a point has all of the fluid around it. The others leave zeros.
        if (store_.halo) {
            std::vector<std::uint32_t> own = watched_cells_;
            const auto slab = store_.slab();
            std::ranges::replace_if(
                own, [&](std::uint32_t cell) { return !K::in_slab(slab, cell); }, NO_CELL);
            cells_.upload(own);
        }
        Launch launch(cells_.size() * ITEMS_OF_SAMPLE);
        launch.batch = SAMPLE_GROUP;
        store_.kernels.sph_sample(launch, store_.grid(), constants, hydrostatic, fluids,
                                  store_.starts, fluid.positions, fluid.motions, fluid.tags, states,
                                  walls.starts, walls.positions, int(moves),
                                  moves ? boundary->layer().starts : walls.starts,
                                  moves ? boundary->layer().sorted.positions : walls.positions,
                                  cells_, positions_, sites_, samples_);
        std::vector<FieldSample> samples;
        samples.reserve(samples_.size());
        for (const auto& sample : samples_.download())
            samples.push_back({to_vector(sample.velocity), double(sample.pressure),
                               double(sample.fluid), double(sample.wall)});
        if (!store_.halo || samples.empty()) return samples;
        static_assert(sizeof(FieldSample) == 6 * sizeof(double));
        store_.halo->ranks().add_up(std::span(samples[0].velocity.data(), 6 * samples.size()));
        return samples;
    }

  private:
    const ParticleStore<Real>& store_;
    ComputeDevice& device_ = store_.kernels.device;
    std::vector<std::uint32_t> watched_cells_;
    Buffer<std::uint32_t> cells_{device_, 0};
    Buffer<typename K::Position> positions_{device_, 0};
    Buffer<typename K::SampleSite> sites_{device_, 0};
    Buffer<typename K::PointSample> samples_{device_, 0};
};

}  // namespace springtide
