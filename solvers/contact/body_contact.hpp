// Contact between bodies, and of a body with itself, as a force term.
#pragma once

#include "engine/step/term.hpp"
#include "solvers/contact/surfaces.hpp"

namespace springtide {

inline bool bodies_can_touch(const Scene& scene) {
    return scene.bodies.size() > 1 || (scene.bodies.size() == 1 && scene.bodies[0].self_contact);
}

template <class Real>
class BodyContact final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;

    BodyContact(const Model& model, ParticleStore<Real>& store, const Surfaces<Real>& surfaces);

    void use(Accumulate accumulate) override;
    [[nodiscard]] bool idle() const override { return true; }
    void begin_forces(Buffer<typename K::Clock>& clock) override;
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

  private:
    using Indices = Buffer<std::uint32_t>;

    ParticleStore<Real>& store_;
    const Surfaces<Real>& surfaces_;
    Device& device_;
    Buffer<typename K::ContactFace> faces_;
    Buffer<typename K::FacePose> poses_{device_, faces_.size()};
    Buffer<typename K::Spot> centres_{device_, faces_.size()};
    // The faces as a layer of the grid.
    Indices cells_{device_, faces_.size()};
    Indices seats_{device_, faces_.size()};
    Indices starts_{device_, store_.grid().cell_count + 1};
    Scan<Real> scan_{store_.kernels, store_.grid().cell_count + 1};
    Buffer<typename K::ListedFace> listed_{device_, faces_.size()};
    Buffer<typename K::FaceKey> keys_{device_, faces_.size() + spare_keys};

    Indices touchers_{device_, faces_.size()};
    Buffer<typename K::Touch> touches_{device_, 0};
    Buffer<typename K::Vec4> slips_{device_, surfaces_.body_points};
};

}  // namespace springtide
