// The starting pressure of fluid that rests on a wall, a body or other fluid.
#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>
#include <span>

#include "engine/base/in_parallel.hpp"
#include "engine/model/defaults/choose_numerics.hpp"
#include "engine/model/setup/sampling.hpp"

namespace springtide {
namespace {

class Columns {
  public:
    Columns(const Model& model, const std::vector<Region>& fluids)
        : model_(model),
          fluids_(fluids),
          up_(-model.numerics.balanced_gravity.normalized()),
          spacing_(model.scene.simulation.spacing),
          tops_(fluids.size(), -std::numeric_limits<double>::infinity()),
          resting_(fluids.size()) {
        find_tops();
        find_pistons();
        while (find_more_resting()) {
        }
        held_ = resting_;
        while (find_more_held()) {
        }
        find_levels();
    }

    // The weight of the fluid above a point, up through any others that lie on top, and of a
    // piston. What is higher than every free surface hangs from a wall, and is under suction.
    [[nodiscard]] double pressure_at(Vector point, std::size_t own) const {
        const double gravity = model_.numerics.balanced_gravity.norm();
        double pressure = 0;
        std::size_t highest = own;
        for (std::optional fluid = own; fluid && resting_[*fluid];) {
            const double depth = tops_[*fluid] - up_.dot(point);
            pressure += model_.scene.fluids[*fluid].density * depth * gravity;
            point += depth * up_;
            pressure += loads_[*fluid];
            highest = *fluid;
            fluid = fluid_at(point + spacing_ / 2 * up_);
        }
        const double hanging = std::max(0.0, up_.dot(point) - levels_[own]);
        return pressure - model_.scene.fluids[highest].density * hanging * gravity;
    }

    // False for fluid that rests, or that hangs from fluid which does, as in a siphon.
    [[nodiscard]] bool falls(std::size_t fluid) const { return !held_[fluid]; }

    // Whether fluid hangs from a wall that is higher than a free surface, as at a siphon's crest.
    [[nodiscard]] bool holds_suction() const {
        return std::ranges::any_of(levels_, [](double level) { return level < never; });
    }

  private:
    [[nodiscard]] std::span<const Vector> points_of(std::size_t fluid) const {
        const std::vector<std::uint32_t>& objects = model_.particles.object;
        const auto [first, end] = std::equal_range(objects.begin(), objects.end(), fluid);
        return std::span(model_.particles.position)
            .subspan(std::size_t(first - objects.begin()), std::size_t(end - first));
    }

    // A wall may have cut the top off a fluid's shape.
    void find_tops() {
        std::mutex mutex;
        for (std::size_t k = 0; k < fluids_.size(); ++k) {
            const std::span<const Vector> points = points_of(k);
            in_ranges(points.size(), [&](std::size_t begin, std::size_t end) {
                double top = -std::numeric_limits<double>::infinity();
                for (std::size_t i = begin; i < end; ++i) top = std::max(top, up_.dot(points[i]));
                const std::scoped_lock lock(mutex);
                tops_[k] = std::max(tops_[k], top);
            });
            tops_[k] = model_.ranks->most(tops_[k]);
            const double shape_top = fluids_[k].extent_along(up_);
            tops_[k] = shape_top < tops_[k] + spacing_ ? shape_top : tops_[k] + spacing_ / 2;
        }
    }

    // Only a piston that lies on the top of a fluid loads it from the start.
    void find_pistons() {
        loads_.assign(fluids_.size(), 0);
        for (const BodyDefinition& body : model_.scene.bodies) {
            const double load = piston_pressure(model_.scene, body,
                                                model_.numerics.balanced_gravity, model_.solids);
            if (load == 0) continue;
            const Region piston(body.shape, model_.dimensions());
            const double underside = -piston.extent_along(-up_);
            const Vector centre = piston.bounds().center();
            const auto fluid =
                fluid_at(centre + (underside - up_.dot(centre) - spacing_ / 2) * up_);
            if (fluid && tops_[*fluid] < underside + spacing_ / 2) loads_[*fluid] = load;
        }
    }

    [[nodiscard]] bool any_rests(std::span<const Vector> points) const {
        std::atomic<bool> found = false;
        in_ranges(points.size(), [&](std::size_t begin, std::size_t end) {
            for (std::size_t i = begin; i < end && !found; ++i) {
                const Vector below = points[i] - 1.25 * spacing_ * up_;
                const auto fluid = fluid_at(below);
                if (model_.inside_wall(below) || model_.inside_body(below) ||
                    (fluid && resting_[*fluid]))
                    found = true;
            }
        });
        return model_.ranks->any(found);
    }

    bool find_more_resting() {
        bool found = false;
        for (std::size_t k = 0; k < fluids_.size(); ++k) {
            if (resting_[k] || !any_rests(points_of(k))) continue;
            resting_[k] = true;
            found = true;
        }
        return found;
    }

    [[nodiscard]] bool touches(std::size_t fluid, std::size_t other) const {
        if (fluids_[fluid].bounds().exteriorDistance(fluids_[other].bounds()) > spacing_)
            return false;
        return model_.ranks->any(std::ranges::any_of(points_of(fluid), [&](const Vector& point) {
            for (int k = 0; k < 6; ++k) {
                if (fluid_at(point + (k < 3 ? 1 : -1) * spacing_ * Vector::Unit(k % 3)) == other)
                    return true;
            }
            return false;
        }));
    }

    bool find_more_held() {
        bool found = false;
        for (std::size_t k = 0; k < fluids_.size(); ++k) {
            for (std::size_t other = 0; other < fluids_.size() && !held_[k]; ++other) {
                if (held_[other] && touches(k, other)) held_[k] = found = true;
            }
        }
        return found;
    }

    // The highest place at which each fluid lies against the underside of a wall.
    [[nodiscard]] std::vector<double> ceilings() const {
        std::vector<double> heights(fluids_.size(), -never);
        for (const WallParticle& sample : model_.walls) {
            if (sample.depth > spacing_ || sample.normal.dot(up_) > -0.5) continue;
            const Vector under = sample.position + (sample.depth + spacing_ / 2) * sample.normal;
            const auto fluid = fluid_at(under);
            if (fluid && held_[*fluid] && !model_.inside_wall(under))
                heights[*fluid] = std::max(heights[*fluid], up_.dot(under));
        }
        for (double& height : heights) height = model_.ranks->most(height);
        return heights;
    }

    // The highest place at which air reaches a fluid, from any side. A particle beside a wall does
    // not count, since the wall may be too thin to be found by one probe.
    [[nodiscard]] double highest_surface(std::size_t fluid) const {
        const std::span<const Vector> points = points_of(fluid);
        double height = -never;
        for (std::size_t i = points.size(); i-- > 0;) {
            for (int k = 0; k < 6 && up_.dot(points[i]) > height; ++k) {
                if (k % 3 == 1 && model_.dimensions() == 2) continue;
                const Vector beside =
                    points[i] + (k < 3 ? 1.25 : -1.25) * spacing_ * Vector::Unit(k % 3);
                if (!fluid_at(beside) && !model_.inside_wall(beside) &&
                    !model_.inside_wall(points[i], -spacing_))
                    height = up_.dot(points[i]);
            }
        }
        height = model_.ranks->most(height);
        return height + spacing_ < tops_[fluid] ? height + spacing_ / 2 : tops_[fluid];
    }

    void find_levels() {
        levels_.assign(fluids_.size(), never);
        const std::vector<double> ceiling_of = ceilings();
        std::vector<bool> seen(fluids_.size());
        for (std::size_t first = 0; first < fluids_.size(); ++first) {
            if (seen[first] || ceiling_of[first] == -never) continue;
            seen[first] = true;
            std::vector joined{first};
            double ceiling = -never;
            double level = -never;
            for (std::size_t k = 0; k < joined.size(); ++k) {
                ceiling = std::max(ceiling, ceiling_of[joined[k]]);
                level = std::max(level, highest_surface(joined[k]));
                for (std::size_t other = 0; other < fluids_.size(); ++other) {
                    if (seen[other] || !touches(joined[k], other)) continue;
                    seen[other] = true;
                    joined.push_back(other);
                }
            }
            if (level == -never || ceiling < level + spacing_) continue;
            for (const std::size_t fluid : joined) levels_[fluid] = level;
        }
    }

    [[nodiscard]] std::optional<std::size_t> fluid_at(const Vector& point) const {
        for (std::size_t k = fluids_.size(); k-- > 0;) {
            if (up_.dot(point) < tops_[k] && fluids_[k].contains(point)) return k;
        }
        return std::nullopt;
    }

    const Model& model_;
    const std::vector<Region>& fluids_;
    Vector up_;
    double spacing_;
    std::vector<double> tops_;
    std::vector<bool> resting_;
    std::vector<bool> held_;     // It rests, or is joined to fluid that does.
    std::vector<double> loads_;  // Pa, on the top of each
    // The highest free surface of all that is joined to each, if a ceiling is higher still.
    std::vector<double> levels_;
};

}  // namespace

void balance_fluids(Model& model, const std::vector<Region>& fluids) {
    if (model.numerics.balanced_gravity.isZero(0)) return;
    const Columns columns(model, fluids);
    Particles& particles = model.particles;
    for_each_in_parallel(particles.size(), [&](std::size_t i) {
        const double pressure = columns.pressure_at(particles.position[i], particles.object[i]);
        particles.compress(i, model.numerics.compression_at(pressure));
        particles.air[i] = columns.falls(particles.object[i]) ? 1 : 0;
    });
    model.numerics.shifting = shifting_of(model.numerics, model.scene, columns.holds_suction());
}

}  // namespace springtide
