#include "api/objects/state_edit.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/model/diagnostics/rigid_fit.hpp"

namespace springtide::api {
namespace {

// The fluid or the solids of a saved state.
struct SavedGroup {
    SavedGroup(const SavedState& saved, std::string group, std::size_t count)
        : name(std::move(group)),
          position(saved.get_vectors(name + "/position", count)),
          velocity(saved.get_vectors(name + "/velocity", count)),
          named(count),
          changed(count) {}

    void put(SavedState& saved) const {
        saved.put_vectors(name + "/position", position);
        saved.put_vectors(name + "/velocity", velocity);
    }

    std::string name;
    std::vector<Vector> position;
    std::vector<Vector> velocity;
    std::vector<bool> named;
    std::vector<bool> changed;
};

class StateEditor {
  public:
    StateEditor(const Model& model, SavedState& saved)
        : model_(model),
          structure_(*model.structure),
          saved_(saved),
          objects_(saved.get<std::uint32_t>("fluid/object")),
          compressions_(saved.get<double>("fluid/compression")),
          fluid_(saved, "fluid", objects_.size()),
          solids_(saved, "solids", structure_.size()) {
        const auto ids = saved.get<std::uint32_t>("fluid/id");
        for (std::uint32_t row = 0; row < ids.size(); ++row)
            fluid_rows_.emplace_back(ids[row], row);
        std::ranges::sort(fluid_rows_);
        for (const std::uint32_t row : saved.get<std::uint32_t>("solids/lost"))
            lost_.at(row) = true;
    }

    // In its group.
    [[nodiscard]] std::uint32_t row_of(std::uint32_t id) const {
        if (const std::size_t point = id - structure_.first_id; point < structure_.size())
            return lost_[point] ? absent : std::uint32_t(point);
        const auto found = std::ranges::lower_bound(fluid_rows_, std::pair(id, 0U));
        return found != fluid_rows_.end() && found->first == id ? found->second : absent;
    }

    void change(const State& changes, std::size_t k) {
        id_ = changes.id[k];
        const std::size_t row = row_of(id_);
        if (row == absent) refuse("there is none with this id in the domain.");
        const bool solid = id_ - structure_.first_id < structure_.size();
        SavedGroup& group = solid ? solids_ : fluid_;
        if (group.named[row]) refuse("it is given twice.");
        group.named[row] = true;

        const Vector position = group.position[row];
        const Vector velocity = group.velocity[row];
        if (!changes.position.empty())
            group.position[row] = placed(Vector(changes.position[k].data()), position, solid);
        if (!changes.velocity.empty() && !(solid && structure_.pinned[row]))
            group.velocity[row] = sped(Vector(changes.velocity[k].data()));
        if (!changes.density.empty() && !solid) compress(row, changes.density[k]);
        moved_ |= group.position[row] != position;
        group.changed[row] = group.position[row] != position || group.velocity[row] != velocity;
    }

    void finish() {
        check_links();
        fluid_.put(saved_);
        solids_.put(saved_);
        saved_.put("fluid/compression", compressions_);
        for (std::size_t b = 0; b < structure_.rigid_bodies.size(); ++b) pose(b);
        // These say the same to more digits, and would be read instead.
        saved_.arrays.erase("fluid/density");
        if (moved_) saved_.arrays.erase("grid");
        // What has been moved into a wall is eased out of it, as at the start.
        if (moved_) saved_.arrays.erase("touches/feature");
    }

  private:
    static constexpr std::uint32_t absent = 0xffffffffU;

    [[noreturn]] void refuse(const std::string& cause) const {
        throw InputError(fmt::format("particle {}", id_), cause);
    }

    [[nodiscard]] Vector placed(Vector point, const Vector& old, bool solid) const {
        if (model_.dimensions() == 2) point.y() = old.y();
        if (!point.allFinite()) refuse("its position is not finite.");
        if (point == old) return point;
        const Bounds& domain = model_.domain;
        if (!solid) point = model_.wrapped(point);
        Vector tested = point;
        if (model_.dimensions() == 2) tested.y() = domain.min().y();
        if (solid ? model_.holds_solid(tested) : domain.contains(tested)) return point;
        refuse(fmt::format(
            "({:g}, {:g}, {:g}) is outside the domain. A larger simulation.domain would hold it.",
            point.x(), point.y(), point.z()));
    }

    [[nodiscard]] Vector sped(Vector velocity) const {
        if (model_.dimensions() == 2) velocity.y() = 0;
        if (!velocity.allFinite()) refuse("its velocity is not finite.");
        if (velocity.norm() <= model_.numerics.speed_limit) return velocity;
        refuse(
            fmt::format("{:g} m/s is over {:.3g} m/s, at which this scene has diverged. That "
                        "limit follows the velocities in the scene, and sph.sound_speed.",
                        velocity.norm(), model_.numerics.speed_limit));
    }

    void compress(std::size_t row, double density) {
        const double rest = model_.scene.fluids[objects_[row]].density;
        // The step holds fluid to the same range, but for rounding.
        if (!(density >= 0.899 * rest && density <= 2 * rest))
            refuse(fmt::format("its density needs to be from {:g} to {:g} kg/m³, not {:g}.",
                               0.9 * rest, 2 * rest, density));
        compressions_[row] = density / rest - 1;
    }

    // Offsets in fixed-point units wrap around, so the solver would not see a link that is far too
    // long.
    void check_links() {
        const double longest = 40 * model_.numerics.search_radius;
        const auto check = [&](std::uint32_t a, std::uint32_t b) {
            if (!solids_.changed[a] && !solids_.changed[b]) return;
            const std::uint32_t first = structure_.short_id(0);
            const double length = (solids_.position[a] - solids_.position[b]).norm();
            if (length <= longest || lost_[a] || lost_[b]) return;
            id_ = first + a;
            refuse(
                fmt::format("it is joined to particle {}, and would be {:g} m from it. This "
                            "scene's limit is {:g} m.",
                            first + b, length, longest));
        };
        const std::vector<Spring>& springs = structure_.springs.list;
        std::vector<bool> broken(springs.size());
        if (saved_.has("solids/broken_springs")) {
            for (const auto k : saved_.get_indices("solids/broken_springs", springs.size()))
                broken[k] = true;
        }
        for (std::size_t k = 0; k < springs.size() && !model_.numerics.solid.far_springs; ++k) {
            if (!broken[k]) check(springs[k].a, springs[k].b);
        }
        for (const Element& element : structure_.elements) {
            for (const std::uint32_t corner : element.corners) check(element.corners[0], corner);
        }
        for (const Tetrahedron& piece : structure_.tetrahedra) {
            for (const std::uint32_t corner : piece.corners) check(piece.corners[0], corner);
        }
        for (const ElasticCell& cell : structure_.elastic_cells) {
            for (const std::uint32_t corner : cell.corners) check(cell.corners[0], corner);
        }
    }

    // Solvers carry a rigid body's points, so it is the body that must change.
    void pose(std::size_t b) {
        const RigidBody& rigid = structure_.rigid_bodies[b];
        const SolidObject& points = structure_.objects[rigid.body];
        const auto first = solids_.changed.begin() + points.first;
        if (std::find(first, first + points.count, true) == first + points.count) return;
        const RigidFit fit = fit_rigid_body(model_, rigid, &solids_.position[points.first],
                                            &solids_.velocity[points.first]);
        Eigen::Quaterniond turn(fit.turn);
        if (!rigid.axle.isZero(0)) turn.vec() = rigid.axle * rigid.axle.dot(turn.vec());
        turn.normalize();

        const std::size_t count = structure_.rigid_bodies.size();
        std::vector<Vector> origins = saved_.get_vectors("rigid/position", count);
        std::vector<double> turns = saved_.get<double>("rigid/turn", 4 * count);
        std::vector<Vector> rates = saved_.get_vectors("rigid/rates", 4 * count);
        if (!rigid.hinged) {
            origins[b] = fit.moved(rigid.origin);
            rates[4 * b] = fit.velocity_at(origins[b]);
        }
        std::copy_n(turn.coeffs().data(), 4, &turns[4 * b]);
        rates[4 * b + 1] = turn * Vector(rigid.inertia * (turn.inverse() * fit.spin));
        saved_.put_vectors("rigid/position", origins);
        saved_.put("rigid/turn", std::move(turns), 4);
        saved_.put_vectors("rigid/rates", rates);
        saved_.arrays.erase("rigid/axes_and_force");
    }

    const Model& model_;
    const Structure& structure_;
    SavedState& saved_;
    std::vector<std::uint32_t> objects_;  // of the fluid
    std::vector<double> compressions_;
    SavedGroup fluid_;
    SavedGroup solids_;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> fluid_rows_;  // with their ids first
    std::vector<bool> lost_ = std::vector<bool>(structure_.size());
    std::uint32_t id_ = 0;  // that is being changed
    bool moved_ = false;
};

}  // namespace

SavedState edited(const Model& model, SavedState saved, const State& changes) {
    const auto check_rows = [&](const char* name, std::size_t rows) {
        if (rows == 0 || rows == changes.size()) return;
        throw InputError(
            name, fmt::format("it has {} rows, and there are {} ids.", rows, changes.size()));
    };
    check_rows("position", changes.position.size());
    check_rows("velocity", changes.velocity.size());
    check_rows("density", changes.density.size());
    StateEditor editor(model, saved);
    for (std::size_t k = 0; k < changes.size(); ++k) editor.change(changes, k);
    editor.finish();
    return saved;
}

void mark_as_edited(SavedState& state) {
    state.put_one<std::uint32_t>("clock/edited", 1);
    for (const char* name :
         {"clock/batch_times", "clock/batch_steps", "inlets/layers_before_batch"})
        state.arrays.erase(name);
}

}  // namespace springtide::api
