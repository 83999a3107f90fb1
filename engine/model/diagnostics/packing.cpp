#include "engine/model/diagnostics/packing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/model/fluid/smoothing_kernel.hpp"

namespace springtide {
namespace {

// With so many, the mean's scatter is a twentieth of one particle's.
constexpr std::size_t most_sampled = 512;

// Sums over the fluid around a sampled particle. The wide ones reach a spacing beyond the support,
// so that they notice a surface or a wall before the kernel's sum does.
struct Neighbourhood {
    double kernel_sum = 0;
    double wide_sum = 0;
    Vector wide_moment = Vector::Zero();
};

// Finds the sampled particles that a point may be near, so one pass over the fluid fills all sums.
class SampleTable {
  public:
    struct Entry {
        Vector centre;
        std::size_t sample;
    };

    explicit SampleTable(double radius) : radius_(radius), buckets_(32 * most_sampled) {}

    // Cells are over two radii wide, so the box around a centre has a corner in each that it meets.
    void add(const Vector& centre, std::size_t sample) {
        for (int corner = 0; corner < 8; ++corner) {
            const Vector side(corner & 1, corner >> 1 & 1, corner >> 2);
            std::vector<Entry>& bucket =
                buckets_[bucket_of(centre + radius_ * (2 * side - Vector::Ones()))];
            if (bucket.empty() || bucket.back().sample != sample || bucket.back().centre != centre)
                bucket.push_back({centre, sample});
        }
    }

    [[nodiscard]] const std::vector<Entry>& near(const Vector& point) const {
        return buckets_[bucket_of(point)];
    }

  private:
    [[nodiscard]] std::size_t bucket_of(const Vector& point) const {
        std::uint64_t hash = 0;
        for (const double coordinate : point) {
            const auto cell = std::uint64_t(std::llround(coordinate / (2.01 * radius_)));
            hash = (hash + cell) * 0x9e3779b97f4a7c15U;
        }
        return (hash >> 32U) % buckets_.size();
    }

    double radius_;
    std::vector<std::vector<Entry>> buckets_;
};

// The point, and its images across the periodic faces that it is within `radius` of.
std::vector<Vector> images_of(const Model& model, const Vector& point, double radius) {
    std::vector<Vector> images{point};
    for (int axis = 0; axis < 3; ++axis) {
        if (!model.scene.simulation.periodic[axis]) continue;
        const Vector period = model.domain.sizes()[axis] * Vector::Unit(axis);
        for (std::size_t k = images.size(); k-- > 0;) {
            const Vector image = images[k];
            if (point[axis] - radius < model.domain.min()[axis])
                images.emplace_back(image + period);
            if (point[axis] + radius > model.domain.max()[axis])
                images.emplace_back(image - period);
        }
    }
    return images;
}

}  // namespace

double volume_error(const Model& model, const Particles& state) {
    const std::size_t count = model.fluid_count(state);
    const double radius = model.numerics.support() + model.scene.simulation.spacing;
    const auto wide = [&](const Vector& offset) {
        return 1 - offset.squaredNorm() / (radius * radius);
    };
    const auto kernel = [&](const Vector& offset) {
        return smoothing_kernel(model, offset.norm());
    };

    const Ranks& ranks = *model.ranks;
    const std::uint64_t all = ranks.sum(count);
    const std::uint64_t first_row = ranks.sum_before(count);
    std::vector<Neighbourhood> samples(std::min<std::uint64_t>(all, most_sampled));
    std::vector<Vector> centres;
    for (std::size_t k = 0; k < samples.size(); ++k) {
        // One from each equal run of rows. The golden ratio keeps them off the lattice's period.
        const double place = double(k) + std::fmod(double(k) * std::numbers::phi, 1.0);
        const auto row = std::uint64_t(place * double(all) / double(samples.size())) - first_row;
        if (row < count) centres.push_back(state.position[row]);
    }
    SampleTable table(radius);
    for (std::size_t k = 0; const Vector& centre : ranks.join(centres)) {
        for (const Vector& image : images_of(model, centre, radius)) table.add(image, k);
        ++k;
    }
    for (std::size_t i = 0; i < count; ++i) {
        const double volume = state.mass[i] / model.scene.fluids[state.object[i]].density;
        for (const SampleTable::Entry& entry : table.near(state.position[i])) {
            const Vector offset = state.position[i] - entry.centre;
            if (!(offset.squaredNorm() < radius * radius)) continue;
            Neighbourhood& sums = samples[entry.sample];
            sums.kernel_sum += volume * kernel(offset);
            sums.wide_sum += volume * wide(offset);
            sums.wide_moment += volume * wide(offset) * offset;
        }
    }

    static_assert(sizeof(Neighbourhood) == 5 * sizeof(double));
    if (!samples.empty()) ranks.add_up(std::span(&samples[0].kernel_sum, 5 * samples.size()));

    const double full_kernel = lattice_sum(model, radius, kernel);
    const double full_wide = lattice_sum(model, radius, wide);
    double total = 0;
    int inside = 0;
    for (const Neighbourhood& sums : samples) {
        const double filled = sums.kernel_sum / full_kernel;
        // Beside a surface the neighbours lie to one side. In a sheet or a drop they thin outwards.
        if (sums.wide_moment.norm() > 0.02 * radius * sums.wide_sum ||
            sums.wide_sum / full_wide < 0.9 * filled)
            continue;
        total += 1 / filled - 1;
        ++inside;
    }
    return inside > 0 ? total / inside : 0;
}

double greatest_compression(const Model& model, const Particles& state) {
    double greatest = 0;
    for (std::size_t i = model.fluid_count(state); i-- > 0;)
        greatest = std::max(greatest, model.compression_of(state, i));
    return model.ranks->most(greatest);
}

}  // namespace springtide
