#include "engine/model/model.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/in_parallel.hpp"

namespace springtide {

double von_mises(const Stress& stress) {
    const auto [xx, yy, zz, xy, yz, xz] = stress;
    return std::sqrt(Vector(xx - yy, yy - zz, zz - xx).squaredNorm() / 2 +
                     3 * Vector(xy, yz, xz).squaredNorm());
}

void Particles::resize(std::size_t count) {
    const auto resize_one = [count](auto& column) {
        // One that grows again, as it does for each of many bodies, must keep room to spare.
        if (column.empty()) reserve_in_parallel(column, count);
        column.resize(count);
    };
    resize_one(id);
    resize_one(object);
    resize_one(mass);
    resize_one(position);
    resize_one(velocity);
    resize_one(density);
    resize_one(air);
}

void Particles::append(const Particles& other, std::size_t row) {
    id.push_back(other.id[row]);
    object.push_back(other.object[row]);
    mass.push_back(other.mass[row]);
    position.push_back(other.position[row]);
    velocity.push_back(other.velocity[row]);
    density.push_back(other.density[row]);
    air.push_back(other.air[row]);
}

void Particles::compress(std::size_t row, double compression) {
    density[row] *= 1 + compression;
    mass[row] *= 1 + compression;
}

bool Model::inside_body(const Vector& point) const {
    return displacer_tree.any_in(vicinity(point),
                                 [&](std::uint32_t k) { return displacers[k].contains(point); });
}

std::size_t Model::inlet_sites() const {
    std::size_t count = 0;
    for (const Inlet& inlet : inlets) count += inlet.sites.size();
    return count;
}

Vector Model::balanced_gravity_at(double time) const {
    Vector gain = scene.simulation.gravity_gain(time);
    for (int axis = 0; axis < 3; ++axis) {
        if (scene.simulation.periodic[axis]) gain[axis] = 0;
    }
    return numerics.balanced_gravity + gain;
}

bool Model::inside_wall(const Vector& point, double depth) const {
    return wall_tree.any_in(vicinity(point, 2 * std::max(-depth, 0.0)),
                            [&](std::uint32_t k) { return solids[k].contains(point, depth); });
}

bool Model::holds_solid(const Vector& point) const {
    for (int axis = 0; scene.simulation.domain && axis < 3; ++axis) {
        if (!scene.simulation.periodic[axis] &&
            !(point[axis] >= domain.min()[axis] && point[axis] <= domain.max()[axis]))
            return false;
    }
    return true;
}

Vector Model::wrapped(Vector point) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (!scene.simulation.periodic[axis]) continue;
        const double period = domain.sizes()[axis];
        point[axis] -= period * std::floor((point[axis] - domain.min()[axis]) / period);
        point[axis] = std::clamp(point[axis], domain.min()[axis], domain.max()[axis]);
    }
    return point;
}

double Model::planned_ids() const {
    double layers = 0;
    for (const Inlet& inlet : inlets)
        layers = std::max(layers, inlet.layers_at(scene.simulation.horizon()));
    return double(id_count()) + layers * double(inlet_sites());
}

std::size_t Model::fluid_count(const Particles& state) const {
    const auto fluid = [&](std::uint32_t object) { return is_fluid(object); };
    return std::size_t(std::partition_point(state.object.begin(), state.object.end(), fluid) -
                       state.object.begin());
}

double Model::margin_of(std::size_t body) const {
    return std::min(structure->objects[body].thickness / 2, scene.simulation.spacing / 4);
}

double Model::compression_of(const Particles& state, std::size_t index) const {
    return state.density[index] / scene.fluids[state.object[index]].density - 1;
}

double Model::pressure_of(const Particles& state, std::size_t index) const {
    const double gain = state.sound_speed_gain;
    return gain * gain * numerics.pressure_at(compression_of(state, index), state.air[index]);
}

}  // namespace springtide
