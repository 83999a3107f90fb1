// The starting pressure of fluid that rests on a wall, a body or other fluid.
#include <algorithm>
#include <limits>

#include "engine/model/sampling.hpp"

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
        while (find_more_resting()) {
        }
    }

    // The weight of the fluid above a point, up through any others that lie on top.
    [[nodiscard]] double pressure_at(Vector point, std::optional<std::size_t> fluid) const {
        double pressure = 0;
        while (fluid && resting_[*fluid]) {
            const double depth = tops_[*fluid] - up_.dot(point);
            pressure += model_.scene.fluids[*fluid].density * depth *
                        model_.numerics.balanced_gravity.norm();
            point += depth * up_;
            fluid = fluid_at(point + spacing_ / 2 * up_);
        }
        return pressure;
    }

  private:
    // A wall may have cut the top off a fluid's shape.
    void find_tops() {
        const Particles& particles = model_.particles;
        for (std::size_t i = 0; i < particles.size(); ++i) {
            double& top = tops_[particles.object[i]];
            top = std::max(top, up_.dot(particles.position[i]));
        }
        for (std::size_t k = 0; k < fluids_.size(); ++k) {
            const double shape_top = fluids_[k].extent_along(up_);
            tops_[k] = shape_top < tops_[k] + spacing_ ? shape_top : tops_[k] + spacing_ / 2;
        }
    }

    bool find_more_resting() {
        bool found = false;
        const Particles& particles = model_.particles;
        for (std::size_t i = 0; i < particles.size(); ++i) {
            if (resting_[particles.object[i]]) continue;
            const Vector below = particles.position[i] - 1.25 * spacing_ * up_;
            const auto fluid = fluid_at(below);
            if (model_.inside_wall(below) || model_.inside_body(below) ||
                (fluid && resting_[*fluid])) {
                resting_[particles.object[i]] = true;
                found = true;
            }
        }
        return found;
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
};

}  // namespace

void balance_fluids(Model& model, const std::vector<Region>& fluids) {
    if (model.numerics.balanced_gravity.isZero(0)) return;
    const Columns columns(model, fluids);
    Particles& particles = model.particles;
    for (std::size_t i = 0; i < particles.size(); ++i) {
        const double pressure = columns.pressure_at(particles.position[i], particles.object[i]);
        particles.compress(i, model.numerics.compression_at(pressure));
    }
}

}  // namespace springtide
