// Contact between soft bodies, and of one with itself, as a force term.
#pragma once

#include "engine/model/contact/soft_surfaces.hpp"
#include "solvers/contact/contact_loads.hpp"

namespace springtide {

template <class Real>
class BodyContact final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;

    BodyContact(const Model& model, const SoftSurfaces& surfaces, ParticleStore<Real>& store,
                ContactLoads<Real>& loads);

    void use(Accumulate /*accumulate*/) override { forget(); }
    [[nodiscard]] bool idle() const override { return true; }
    void find_touches(Buffer<typename K::Clock>& clock) override;
    bool join_coasting(kernels::Coast<Real>& coast) override {
        coast.most_travel = constants_.clearance / 2;
        return true;
    }
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

  private:
    using Indices = Buffer<std::uint32_t>;

    void forget() {
        slips_.clear();
        exits_.clear();
        felt_.clear();
    }

    ParticleStore<Real>& store_;
    ContactLoads<Real>& loads_;
    ComputeDevice& device_;
    typename K::ContactConstants constants_;
    Buffer<typename K::Surface> surfaces_;
    std::size_t point_count_;  // of all ranks
    Buffer<typename K::SurfacePoint> points_;
    Indices around_;
    Buffer<typename K::ContactFace> faces_;
    // For each of all ranks' points, the solids' point that it is, or NO_INDEX on an edge. These
    // three are empty if no edge touches as a whole.
    std::vector<std::uint32_t> corners_;
    Buffer<Real> felt_{device_, corners_.empty() ? 0 : store_.solids.size()};
    Indices pressed_{device_, corners_.empty() ? 0 : faces_.size()};
    // The points whose overlaps go to other ranks, and come from them.
    std::optional<typename Halo<Real>::PointLists> sent_, received_;
    Buffer<typename K::FacePose> poses_{device_, faces_.size()};
    Buffer<typename K::Spot> centres_{device_, faces_.size()};
    // The faces as a layer of the grid.
    Indices cells_{device_, faces_.size()};
    Indices arrivals_{device_, faces_.size()};
    Indices starts_{device_, store_.whole_grid().cell_count + 1};
    Scan<Real> scan_{store_.kernels, store_.whole_grid().cell_count + 1};
    Buffer<typename K::ListedFace> listed_{device_, faces_.size()};
    Buffer<typename K::FaceKey> keys_{device_, faces_.size() + spare_keys};

    std::uint32_t idle_bits_;
    std::uint32_t slots_;  // for the touches of each point
    Buffer<typename K::Vec4> slips_{device_, points_.size() * slots_};
    Buffer<typename K::Vec4> exits_{device_, slips_.size()};
    std::uint32_t first_load_ = loads_.reserve(5 * slips_.size());
};

}  // namespace springtide
