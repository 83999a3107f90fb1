// Makes whole the elastic forces of solids that ranks have divided: see
// engine/step/solid_share.hpp. As a term, it comes straight after those of the springs and
// elements. All of it is collective.
#pragma once

#include "engine/step/term.hpp"

namespace springtide {

template <class Real>
class SolidExchange final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;
    using Vectors = Buffer<typename K::Vec4>;

    SolidExchange(const Model& model, const SolidShare& share, ParticleStore<Real>& store);

    // Another vector of each point, that a checkpoint has.
    void keep_too(const Vectors& values) {
        kept_.push_back(values.template as<typename K::Vec4>());
    }

    // Brings every point up to date, for a probe, a frame or a checkpoint.
    void gather_points();
    // It must come before the next step. Until then, every rank holds all points as they are.
    void leave_far_points();
    [[nodiscard]] int owner_of(std::size_t point) const { return share_.owners[point]; }

    // The scene's broken springs, from the indices of each rank's in its own list.
    [[nodiscard]] std::vector<std::uint32_t> all_broken(std::vector<std::uint32_t> own) const;

    void use(Accumulate accumulate) override;
    [[nodiscard]] bool idle() const override { return true; }
    void begin_forces(Clock& clock) override;
    void report(SolverStatus& status) override;
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

  private:
    using Lists = typename Halo<Real>::PointLists;

    const Model& model_;
    const Ranks& ranks_ = *model_.ranks;
    const SolidShare& share_;
    ParticleStore<Real>& store_;
    SolidPoints<Real>& solids_ = store_.solids;
    ComputeDevice& device_ = store_.kernels.device;
    Lists sent_{device_, share_.sent}, received_{device_, share_.received};
    std::optional<Lists> all_own_, all_others_;
    Buffer<std::uint32_t> left_{device_, share_.left};
    std::vector<Vectors> kept_;
    bool gathered_ = true;
    const Clock* clock_ = nullptr;
    std::optional<std::uint32_t> losses_seen_;
};

}  // namespace springtide
