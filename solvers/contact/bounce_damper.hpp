// The damper that gives soft bodies their restitution: see kernels/contact/bounces.h. As a term, it
// comes after those that find contact.
#pragma once

#include "engine/model/solids/bouncers.hpp"
#include "solvers/contact/contact_loads.hpp"

namespace springtide {

template <class Real>
class BounceDamper final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;

    BounceDamper(const Model& model, const std::vector<BouncingBody>& bodies,
                 ParticleStore<Real>& store, const ContactLoads<Real>& loads)
        : store_(store), loads_(loads), rate_(Real(model.numerics.solid.contact_frequency)) {
        std::vector<typename K::Bouncer> bouncers;
        std::vector<typename K::BouncingPoint> points;
        std::vector<std::uint32_t> counts;
        for (const BouncingBody& body : bodies) {
            for (const std::uint32_t point : body.surface)
                points.push_back({point, std::uint32_t(bouncers.size())});
            bouncers.push_back({Real(body.spare), Real(body.resting_push), body.surface.front()});
            counts.push_back(std::uint32_t(body.surface.size()));
        }
        bouncers_ = {device_, bouncers};
        points_ = {device_, points};
        presses_ = {device_, points.size()};
        add_level(counts);
        while (levels_.back().sums.size() > bodies.size()) add_level(counts);
    }

    [[nodiscard]] bool idle() const override { return true; }
    bool join_coasting(kernels::Coast<Real>& /*coast*/) override { return true; }

    void find_touches(Buffer<typename K::Clock>& /*clock*/) override {
        const SolidPoints<Real>& solids = store_.solids;
        const Kernels<Real>& kernels = store_.kernels;
        kernels.sum_bounces(levels_[0].launch(), store_.whole_grid(),
                            Real(1 / store_.layout.units_per_metre()), levels_[0].starts, points_,
                            bouncers_, loads_.loads, loads_.heads, solids.homes, solids.positions,
                            solids.motions, solids.tags, presses_, levels_[0].sums);
        for (std::size_t k = 1; k < levels_.size(); ++k)
            kernels.fold_bounces(levels_[k].launch(), levels_[k].starts, levels_[k - 1].sums,
                                 levels_[k].sums);
    }

    void add_touches(Buffer<typename K::Clock>& clock) override {
        SolidPoints<Real>& solids = store_.solids;
        store_.kernels.damp_bounces(points_.size(), rate_, clock, points_, bouncers_,
                                    levels_.back().sums, presses_, solids.positions, solids.tags,
                                    solids.forces.sums);
    }

  private:
    struct Level {
        Buffer<std::uint32_t> starts;
        Buffer<typename K::Bounce> sums;

        [[nodiscard]] Launch launch() const { return sums.size() * BOUNCE_GROUP; }
    };

    // A work-group sums each run of items. `counts` has each body's items, and gets its sums.
    void add_level(std::vector<std::uint32_t>& counts) {
        constexpr std::uint32_t width = BOUNCE_GROUP;
        std::vector<std::uint32_t> starts{0};
        for (std::uint32_t& count : counts) {
            for (std::uint32_t left = count; left > 0; left -= std::min(left, width))
                starts.push_back(starts.back() + std::min(left, width));
            count = (count + width - 1) / width;
        }
        levels_.push_back({{device_, starts}, {device_, starts.size() - 1}});
    }

    ParticleStore<Real>& store_;
    const ContactLoads<Real>& loads_;
    ComputeDevice& device_ = store_.kernels.device;
    Real rate_;
    Buffer<typename K::Bouncer> bouncers_{device_, 0};
    Buffer<typename K::BouncingPoint> points_{device_, 0};
    Buffer<Real> presses_{device_, 0};
    std::vector<Level> levels_;
};

}  // namespace springtide
