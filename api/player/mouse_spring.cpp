#include "api/player/mouse_spring.hpp"

namespace springtide::viewer {

MouseSpring::MouseSpring(const Model& model, ParticleStore<float>& store, double size)
    : model_(model),
      store_(store),
      device_(store.kernels.device),
      size_(size),
      gravity_(std::max(model.scene.simulation.gravity.norm(), 9.81)) {}

void MouseSpring::grab(std::size_t object, const Vector& point, const Particles& state) {
    if (!kernels_) kernels_ = std::make_unique<SpringKernels>(SpringKernels{device_});
    // A body then hangs a fiftieth of the scene below the mouse.
    rate_ = 2 * std::sqrt(gravity_ / (0.02 * size_));
    anchor_.reset();
    velocity_.setZero();
    place_ = target_ = point;
    if (model_.dimensions() == 2) place_.y() = target_.y() = state.position.front().y();
    if (!model_.is_fluid(object)) choose_patch(object, place_, state);
    holding_ = anchor_ || model_.is_fluid(object);
    changed_ = true;
}

void MouseSpring::choose_patch(std::size_t object, const Vector& point, const Particles& state) {
    std::vector<std::pair<double, std::size_t>> rows;  // with their distances
    double mass = 0;
    for (std::size_t row = model_.fluid_count(state); row < state.size(); ++row) {
        if (state.object[row] != object) continue;
        rows.emplace_back((state.position[row] - point).norm(), row);
        mass += state.mass[row];
    }
    if (rows.empty()) return;
    // The nearest eighth is enough to bear the whole without tearing.
    std::sort(rows.begin(), rows.end());
    rows.resize((rows.size() + 7) / 8);
    double patch = 0;
    for (const auto& [distance, row] : rows) patch += state.mass[row];
    std::vector<std::uint32_t> points;
    std::vector<float> loads;
    for (const auto& [distance, row] : rows) {
        points.push_back(std::uint32_t(state.id[row] - model_.structure->first_id));
        loads.push_back(float(state.mass[row] * mass / patch));
    }
    points_ = {device_, points};
    loads_ = {device_, loads};
    anchor_ = points.front();
    offset_ = point - state.position[rows.front().second];
    // The pull is explicit, so one step may take only a part of a point's speed.
    const double step = model_.longest_step();
    rate_ = std::min(rate_, 0.2 * patch / (mass * std::min(step, 1.0 / 60)));
}

void MouseSpring::aim(const Vector& target) {
    target_ = {target.x(), model_.dimensions() == 2 ? target_.y() : target.y(), target.z()};
}

bool MouseSpring::prepare(double time, double /*span*/, const Buffer<K::Clock>& /*clock*/) {
    const bool changed = std::exchange(changed_, false) || queued_ != holding_;
    queued_ = holding_;
    const double elapsed = time - std::exchange(steered_at_, time);
    if (!holding_) return changed;
    place_ += velocity_ * elapsed;
    if (anchor_) {
        const SolidPoints<float>& solids = store_.solids;
        place_ = offset_ +
                 store_.layout.point_at(solids.positions.at(*anchor_), solids.homes.at(*anchor_));
    }
    // A quarter of the rate damps the approach critically. Fluid stays nearly incompressible below
    // a tenth of its speed of sound.
    double fastest = std::min(std::sqrt(gravity_ * size_), model_.numerics.speed_limit / 20);
    if (!model_.scene.fluids.empty()) fastest = std::min(fastest, model_.numerics.sound_speed / 10);
    velocity_ = rate_ / 4 * (target_ - place_);
    velocity_ *= fastest / std::max(velocity_.norm(), fastest);

    const double reach = std::max(0.08 * size_, 3 * model_.scene.simulation.spacing);
    const auto [home, position] = store_.layout.home_of(place_);
    grip_.upload({{home, position, to_vec3<float>(velocity_), float(rate_), float(3 * gravity_),
                   float(reach * store_.layout.units_per_metre())}});
    return changed;
}

void MouseSpring::end_forces(Buffer<K::Clock>& /*clock*/) {
    if (!queued_ || !anchor_) return;
    kernels_->pull_solids(points_.size(), grip_, points_, loads_, store_.solids.motions,
                          store_.solids.forces.sums);
}

void MouseSpring::add_forces(Buffer<K::Clock>& /*clock*/) {
    if (!queued_ || anchor_) return;
    const auto& fluid = store_.sorted;
    kernels_->stir_fluid(store_.capacity(), store_.grid(), grip_, store_.starts, fluid.cells,
                         fluid.positions, fluid.motions, fluid.tags, store_.forces.sums);
}

}  // namespace springtide::viewer
