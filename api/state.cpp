// Reads a simulation's state, and writes it by way of a saved one.
#include <fmt/core.h>

#include "api/moments.hpp"
#include "api/started.hpp"
#include "api/state_edit.hpp"
#include "api/turn.hpp"
#include "engine/model/diagnostics.hpp"
#include "engine/model/errors.hpp"

namespace springtide::api {
namespace {

std::vector<Vector3> plain_vectors(const std::vector<Vector>& vectors) {
    std::vector<Vector3> plain(vectors.size());
    for (std::size_t k = 0; k < plain.size(); ++k)
        plain[k] = {vectors[k].x(), vectors[k].y(), vectors[k].z()};
    return plain;
}

}  // namespace

State state_of(Moment moment) {
    Particles& particles = moment.particles;
    moment.pressure.resize(particles.size());
    return {.time = moment.time,
            .id = std::move(particles.id),
            .object = std::move(particles.object),
            .mass = std::move(particles.mass),
            .position = plain_vectors(particles.position),
            .velocity = plain_vectors(particles.velocity),
            .density = std::move(particles.density),
            .pressure = std::move(moment.pressure)};
}

State Simulation::state() const {
    const Turn turn(parts_->device.parts());
    parts_->settle(turn);
    Solver& solver = *parts_->solver;
    return state_of(moment_of(*parts_->model, solver.status().time, solver.capture()()));
}

void Simulation::set_state(const State& state) {
    const Turn turn(parts_->device.parts());
    parts_->settle(turn);
    Solver& solver = *parts_->solver;
    auto& resumable = dynamic_cast<Resumable&>(solver);
    SavedState before;
    resumable.save(before);
    // Solvers then find the forces again, and probes can be read at once.
    before.put_one<std::uint32_t>("clock/edited", 1);
    for (const char* name :
         {"clock/batch_times", "clock/batch_steps", "inlets/layers_before_batch"})
        before.arrays.erase(name);
    const SavedState after = edited(*parts_->model, before, state);

    parts_->lent = false;
    parts_->aim = 0;
    try {
        resumable.restore(after);
        if (!solver.status().fault) return;
        throw InputError("The state was refused",
                         explain_fault(*parts_->model, solver.status(), solver.capture()()));
    } catch (const InputError&) {
        resumable.restore(before);
        throw;
    }
}

}  // namespace springtide::api
