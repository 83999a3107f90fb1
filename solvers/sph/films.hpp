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
    void advance(const Layer& samples, const Layer& walls, typename S::Slab slab) {
        const auto gather = [&](const PassKernels& pass,
                                typename Passes<Real>::Arguments arguments) {
            arguments.options.slab = slab;
            passes_.gather(pass, arguments);
        };
        gaps_.clear();
        if (walls.owned.end > 0) gather(passes_.gap, passes_.between(samples, walls));
        gather(passes_.gap, among(samples));
        gather(passes_.film, passes_.between(samples, passes_.fluid()));
    }

    [[nodiscard]] const Buffer<typename S::Film>& values() const { return films_; }

    // These write the reaction to each lift into `loads`: that on the still walls which have any
    // volume in `walls`, and that on one wall that moves.
    void find_reactions(const Layer& samples, const Layer& walls,
                        Buffer<typename S::Vec4>& loads) const {
        probe(passes_.between(samples, walls), loads);
    }
    void find_reactions(const Layer& samples, std::size_t wall,
                        Buffer<typename S::Vec4>& loads) const {
        auto arguments = among(samples);
        arguments.options.probed_owner = std::uint32_t(wall + 1);
        probe(arguments, loads);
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

    void probe(typename Passes<Real>::Arguments arguments, Buffer<typename S::Vec4>& loads) const {
        loads.clear();
        arguments.options.probing = 1;
        arguments.sample_loads = loads;
        passes_.gather(passes_.gap, arguments);
    }

    const Passes<Real>& passes_;
    std::size_t first_;
    Buffer<std::uint32_t> owners_;
    Buffer<typename S::Film> films_;
    Buffer<typename S::Gap> gaps_;
};

}  // namespace springtide
