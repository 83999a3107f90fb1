// Reads a simulation's state, and writes it by way of a saved one.
#include <fmt/format.h>

#include "api/objects/device_lock.hpp"
#include "api/objects/moments.hpp"
#include "api/objects/started.hpp"
#include "api/objects/state_edit.hpp"
#include "engine/base/errors.hpp"
#include "engine/model/diagnostics/fault.hpp"

namespace springtide::api {
namespace {

std::vector<Vector3> plain_vectors(const std::vector<Vector>& vectors) {
    std::vector<Vector3> plain(vectors.size());
    for (std::size_t k = 0; k < plain.size(); ++k)
        plain[k] = {vectors[k].x(), vectors[k].y(), vectors[k].z()};
    return plain;
}

// A sum that has overflowed stays marked, until its solver starts again.
void restore_after_any_fault(SimulationParts& parts, const SavedState& state) {
    auto* const on_device = dynamic_cast<DeviceSolver*>(parts.solver.get());
    for (const Accumulate one : every_strategy) {
        if (on_device == nullptr || !on_device->status().fault || name_of(one) != parts.accumulate)
            continue;
        on_device->load(parts.model->particles);
        on_device->start(one);
    }
    dynamic_cast<Resumable&>(*parts.solver).restore(state);
}

}  // namespace

State state_of(Moment moment) {
    Particles& particles = moment.particles;
    moment.pressure.resize(particles.size());
    std::vector<double> equivalents(particles.stress.size());
    std::ranges::transform(particles.stress, equivalents.begin(), von_mises);
    if (std::ranges::any_of(particles.id, [](std::uint64_t id) { return id >> 32U != 0; }))
        throw RunError(
            "These particles' ids need more than the 32 bits of a State. Read them from the run "
            "file with HDF5.");
    return {.time = moment.time,
            .id = {particles.id.begin(), particles.id.end()},
            .object = std::move(particles.object),
            .mass = std::move(particles.mass),
            .position = plain_vectors(particles.position),
            .velocity = plain_vectors(particles.velocity),
            .density = std::move(particles.density),
            .pressure = std::move(moment.pressure),
            .stress = std::move(particles.stress),
            .von_mises = std::move(equivalents),
            .vorticity = plain_vectors(particles.vorticity),
            .viscosity = std::move(particles.viscosity)};
}

State Simulation::state() const {
    const DeviceLock lock(parts_->device.parts());
    parts_->settle(lock);
    Solver& solver = *parts_->solver;
    return state_of(moment_of(*parts_->model, solver.status().time,
                              solver.capture(parts_->model->scene.output.fields)()));
}

void Simulation::set_state(const State& state) {
    const DeviceLock lock(parts_->device.parts());
    parts_->settle(lock);
    Solver& solver = *parts_->solver;
    SavedState before;
    dynamic_cast<const Resumable&>(solver).save(before);
    mark_as_edited(before);
    const SavedState after = edited(*parts_->model, before, state);

    parts_->lent = false;
    parts_->aim = 0;
    try {
        restore_after_any_fault(*parts_, after);
        if (!solver.status().fault) return;
        throw InputError("The state was refused",
                         explain_fault(*parts_->model, solver.status(), solver.capture()()));
    } catch (const InputError&) {
        restore_after_any_fault(*parts_, before);
        throw;
    }
}

}  // namespace springtide::api
