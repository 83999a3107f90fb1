// The forces between soft bodies, from docs/solid-methods.md: every point against every face.
#pragma once

#include <map>

#include "engine/model/contact/soft_surfaces.hpp"
#include "engine/model/saved_state.hpp"
#include "solvers/reference/solids/contact_law.hpp"
#include "solvers/reference/solids/periods.hpp"

namespace springtide::reference {

class ContactEquations {
  public:
    // It reads `state` as it is at each call.
    ContactEquations(const Model& model, const SolidState& state);

    // Only the loads on the `wanted` points come out whole.
    void add_loads(const std::vector<bool>& wanted, double time_step, ContactLoads& loads);

    void save(SavedState& state) const;
    void restore(const SavedState& state);

  private:
    // A facet as it lies now.
    struct Pose {
        Vector centre;
        Vector normal;
        bool usable = true;
        bool crushed = false;
        bool pressed = false;  // whether a corner was well into another layer in the last step
        Vector dents = Vector::Zero();  // the slope of the next facet, opposite each corner
    };

    struct Touch {
        std::size_t facet;
        Vector normal;  // the way out
        double height, gap;
        Vector shares;
        double rank = 0;
        std::uint32_t partner = 0;
        double slide = 0;  // along a whole edge from its middle, as a share of its length

        // What the distance and the force count by there.
        [[nodiscard]] double weight() const { return 1 + 0.8 * slide * slide; }
    };

    struct Memory {
        Vector slip = Vector::Zero();
        double felt = 0;  // m of overlap
        Vector exit = Vector::Zero();
    };
    using Memories = std::map<std::uint32_t, Memory>;  // of a point, by partner

    [[nodiscard]] Pose pose_of(const Facet& facet, const std::vector<Vector>& points) const;
    [[nodiscard]] bool within_reach(const Vector& place, const Pose& pose) const;
    [[nodiscard]] bool is_cloth(std::size_t body) const;
    [[nodiscard]] Pose present_pose(std::size_t f) const;
    // The point is `offset` from the facet's centre. It gives nothing unless the point lies over
    // the facet or under a dent beside it. The rank is the distance to the facet.
    [[nodiscard]] std::optional<Touch> meet(std::size_t f, const Pose& pose, const Vector& normal,
                                            const Vector& offset, double gap) const;
    // Between layers of cloth, the touch is at the nearest place of the facet.
    [[nodiscard]] Touch nearest_on(std::size_t f, const Pose& pose, const Vector& offset,
                                   double gap) const;
    [[nodiscard]] Touch meet_layer(const SoftPoint& point, std::size_t f, const Pose& pose,
                                   const Vector& offset, double gap) const;
    // `distance` is the point's, now, from the centre of this facet of its own body.
    [[nodiscard]] bool may_touch_own(const SoftPoint& point, const Facet& facet,
                                     double distance) const;
    // As meet() or meet_layer(), if they may touch. The rank orders a partner's facets.
    [[nodiscard]] std::optional<Touch> touch_of(const SoftPoint& point, const Vector& outward,
                                                const Memories& memories, std::size_t f,
                                                const Pose& pose) const;
    // The deepest, one for each partner. Facets that the point is about to meet raise the rate.
    std::vector<Touch> touches_of(std::size_t s, const std::vector<Pose>& poses,
                                  ContactLoads& loads) const;
    [[nodiscard]] Vector velocity_of(const SoftPoint& point, const Touch& touch) const;
    [[nodiscard]] ContactSpring spring_of(const SoftPoint& point, const Touch& touch) const;
    // Of its last touches with that body, the one whose way out was most like this.
    [[nodiscard]] static Memory memory_of(const Memories& memories, const Touch& touch);
    Memory add_touch(const SoftPoint& point, const Touch& touch, double time_step, Memory memory,
                     ContactLoads& loads) const;

    const Model& model_;
    const Structure& structure_;
    const SolidState& state_;
    double spacing_;
    SoftSurfaces surfaces_{model_};
    Periods periods_{model_};
    std::size_t slots_ = touches_of_a_point(model_.scene);
    std::vector<Memories> memories_ = std::vector<Memories>(surfaces_.points.size());
};

}  // namespace springtide::reference
