// The films of fluid in the narrow gaps under bodies: see kernels/sph/film.h.
#pragma once

#include <algorithm>

#include "engine/model/saved_state.hpp"
#include "solvers/sph/passes.hpp"

namespace springtide {

template <class Real>
class Films {
  public:
    using S = kernels::SphSignatures<Real>;
    using Layer = typename Passes<Real>::Layer;

    // `owners` has the wall or body of each sample of the moving boundary, and those of bodies
    // start at `first`. It binds its buffers in `passes`.
    Films(ComputeDevice& device, const std::vector<std::uint32_t>& owners, std::size_t first,
          Passes<Real>& passes)
        : passes_(passes),
          first_(first),
          owners_(device, owners),
          films_(device, owners.size()),
          gaps_(device, owners.size()) {
        passes.shared.options.lone_owner = int(owners.front() == owners.back());
        passes.shared.sample_owners = owners_;
        passes.shared.films = films_;
        passes.shared.gaps = gaps_;
    }

    void reset() { films_.clear(); }

    // Writes the lifts of the samples that are near another solid.
    void advance(const Layer& samples, const Layer& walls) {
        gaps_.clear();
        if (walls.owned.end > 0) passes_.gather(passes_.gap, passes_.between(samples, walls));
        passes_.gather(passes_.gap, among(samples));
        passes_.gather(passes_.film, passes_.between(samples, passes_.fluid()));
    }

    // The reaction to the lifts on the still walls that have any volume in `walls`.
    Vector force_on_still(const Layer& samples, const Layer& walls,
                          const Buffer<typename S::Vec4>& lifts) {
        return reaction(passes_.between(samples, walls), lifts);
    }

    Vector force_on_moving(const Layer& samples, std::size_t wall,
                           const Buffer<typename S::Vec4>& lifts) {
        auto arguments = among(samples);
        arguments.options.probed_owner = std::uint32_t(wall + 1);
        return reaction(arguments, lifts);
    }

    void save(SavedState& state) const {
        std::vector<Real> rows;
        for (const auto& film : films_.download())
            rows.insert(rows.end(), {film.pressure, film.density, film.presence});
        rows.erase(rows.begin(), rows.begin() + std::ptrdiff_t(3 * first_));
        state.put("solids/film", std::move(rows), 3);
    }

    // A checkpoint without films starts them dry.
    void restore(const SavedState& state) {
        if (!state.has("solids/film")) return reset();
        std::vector<typename S::Film> films(films_.size());
        const auto rows = state.get<Real>("solids/film", 3 * (films.size() - first_));
        for (std::size_t k = 0; k < rows.size(); k += 3)
            films[first_ + k / 3] = {rows[k], rows[k + 1], rows[k + 2]};
        films_.upload(films);
    }

  private:
    [[nodiscard]] typename Passes<Real>::Arguments among(const Layer& samples) const {
        auto arguments = passes_.between(samples, samples);
        arguments.options.meets_samples = 1;
        return arguments;
    }

    // Each lift is shared among the solids that face its sample.
    Vector reaction(const typename Passes<Real>::Arguments& arguments,
                    const Buffer<typename S::Vec4>& lifts) {
        gaps_.clear();
        passes_.gather(passes_.gap, arguments);
        const auto gaps = gaps_.download();
        const auto all = lifts.download();
        Vector force = Vector::Zero();
        for (std::size_t k = first_; k < gaps.size(); ++k) {
            if (all[k].w > 0) force -= double(gaps[k].facing / all[k].w) * to_vector(all[k]);
        }
        return force;
    }

    const Passes<Real>& passes_;
    std::size_t first_;
    Buffer<std::uint32_t> owners_;
    Buffer<typename S::Film> films_;
    Buffer<typename S::Gap> gaps_;
};

}  // namespace springtide
