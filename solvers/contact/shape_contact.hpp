// Contact of solids with walls and rigid bodies, as a force term.
#pragma once

#include "engine/model/contact/contact_geometry.hpp"
#include "solvers/contact/contact_loads.hpp"
#include "solvers/motion/tracks.hpp"

namespace springtide {

template <class Real>
class ShapeContact final : public Term<Real> {
  public:
    using K = kernels::Source<Real>;
    using Clock = Buffer<typename K::Clock>;
    using Vectors = Buffer<typename K::Vec4>;

    ShapeContact(const Model& model, ParticleStore<Real>& store, Tracks<Real>& tracks,
                 RigidTerm<Real>& rigid, ContactLoads<Real>& loads);

    void use(Accumulate /*accumulate*/) override {
        in_use_.clear();
        rooms_.clear();
    }
    [[nodiscard]] bool idle() const override { return true; }
    void find_touches(Clock& clock) override { touch(constants_, clock); }

    bool join_coasting(kernels::Coast<Real>& coast) override {
        coast.most_travel = contact_.clearance / 2;
        return true;
    }
    void after_coasting() override { rooms_.clear(); }
    void save(SavedState& state) const override;
    void restore(const SavedState& state) override;

    // For each of this rank's features, the force of one wall on it and then the moment of that.
    const Vectors& loads_from(std::uint32_t wall, const Vector& about);
    // One for each feature that touches a shape.
    std::vector<ContactForce> contacts(const Model& model);

  private:
    using Indices = Buffer<std::uint32_t>;

    void upload_shapes(const Model& model, const ContactGeometry& geometry);
    void upload_features(const Model& model, const ContactGeometry& geometry);
    void place_shapes();
    void touch(const typename K::TouchConstants& constants, Clock& clock);

    ParticleStore<Real>& store_;
    ComputeDevice& device_;
    Tracks<Real>& tracks_;
    RigidTerm<Real>& rigid_;
    ContactLoads<Real>& loads_;
    typename K::ContactConstants contact_;
    typename K::TouchConstants constants_{};
    bool any_shape_moves_ = false;

    typename K::ShapeTable table_{};
    Buffer<typename K::Shape> shapes_{device_, 0};
    Buffer<typename K::FramePose> poses_{device_, 0};
    Indices joined_{device_, 0};
    Indices buckets_{device_, 0};
    Indices links_{device_, 0};
    Buffer<typename K::RigidSearch> searches_{device_, 0};
    Buffer<typename K::Shortlist> shortlists_{device_, 0};
    Buffer<float> distances_{device_, 0};

    std::size_t feature_count_ = 0;  // of all ranks
    Buffer<typename K::Feature> features_{device_, 0};
    Buffer<typename K::FeatureOwner> owners_{device_, 0};
    Vectors arms_{device_, 0};
    Buffer<typename K::TouchMemory> memories_{device_, 0};
    Indices in_use_{device_, 0};
    Buffer<Real> rooms_{device_, 0};

    Clock stopped_clock_{device_, 1};
    Vectors probed_{device_, 0};
};

}  // namespace springtide
