// The reference solver's fluid in a saved state.
#pragma once

#include <algorithm>
#include <numeric>

#include "engine/model/fluid/fluid_laws.hpp"
#include "engine/model/saved_state.hpp"
#include "engine/model/solver.hpp"
#include "solvers/reference/fluid/shifting_equations.hpp"

namespace springtide::reference {

// The density is saved too, since the compression gives it only to rounding.
inline void save_fluid(const Model& model, const Particles& fluid, const Air& air,
                       const std::vector<Rates>& rates, const std::vector<Shift>& shifts,
                       SavedState& state) {
    std::vector<double> compressions;
    std::vector<double> airs;
    std::vector<double> suctions;
    std::vector<double> stresses;
    std::vector<Vector> forces;
    std::vector<double> shifting;
    std::vector<Vector> carried;
    for (std::size_t i = 0; i < fluid.size(); ++i) {
        compressions.push_back(model.compression_of(fluid, i));
        airs.push_back(air.of(fluid.id[i]).share);
        suctions.push_back(air.of(fluid.id[i]).suction);
        const Eigen::Matrix3d s = air.of(fluid.id[i]).stress;
        stresses.insert(stresses.end(), {s(0, 0), s(1, 1), s(2, 2), s(0, 1), s(1, 2), s(0, 2)});
        forces.push_back(rates[i].force);
        const Vector& shift = shifts[i].velocity;
        shifting.insert(shifting.end(), {shift.x(), shift.y(), shift.z(), shifts[i].compression});
        carried.push_back(shifts[i].acceleration);
    }
    state.put("fluid/id", fluid.id);
    state.put("fluid/object", fluid.object);
    state.put("fluid/mass", fluid.mass);
    state.put("fluid/density", fluid.density);
    state.put("fluid/compression", std::move(compressions));
    state.put("fluid/air", std::move(airs));
    state.put("fluid/suction", std::move(suctions));
    if (bears_elastic_stress(model.scene)) state.put("fluid/stress", std::move(stresses), 6);
    state.put_vectors("fluid/position", fluid.position);
    state.put_vectors("fluid/velocity", fluid.velocity);
    state.put_vectors("fluid/force", forces);
    if (!model.numerics.shifts()) return;
    state.put("fluid/shift", std::move(shifting), 4);
    state.put_vectors("fluid/shift_acceleration", carried);
}

inline void restore_fluid(const Model& model, const SavedState& state, Particles& fluid, Air& air,
                          std::vector<Rates>& rates, std::vector<Shift>& shifts) {
    Particles saved;
    saved.id = state.get<std::uint64_t>("fluid/id");
    const std::size_t count = saved.size();
    saved.object = state.get_indices("fluid/object", model.scene.fluids.size(), count);
    saved.mass = state.get<double>("fluid/mass", count);
    saved.position = state.get_vectors("fluid/position", count);
    saved.velocity = state.get_vectors("fluid/velocity", count);
    saved.density = state.get<double>("fluid/compression", count);
    for (std::size_t i = 0; i < count; ++i)
        saved.density[i] = model.scene.fluids[saved.object[i]].density * (1 + saved.density[i]);
    if (state.has("fluid/density")) saved.density = state.get<double>("fluid/density", count);
    for (std::size_t i = 0; i < count; ++i)
        saved.air.push_back(air_by_compression(model.numerics, model.compression_of(saved, i)));
    air = Air(saved);
    if (state.has("fluid/air")) {
        const auto airs = state.get<double>("fluid/air", count);
        const auto suctions = state.has("fluid/suction") ? state.get<double>("fluid/suction", count)
                                                         : std::vector<double>(count);
        const auto stresses = state.has("fluid/stress")
                                  ? state.get<double>("fluid/stress", 6 * count)
                                  : std::vector<double>(6 * count);
        for (std::size_t i = 0; i < count; ++i) {
            const double* const s = &stresses[6 * i];
            air.set(saved.id[i],
                    {airs[i], suctions[i],
                     Eigen::Matrix3d{{s[0], s[3], s[5]}, {s[3], s[1], s[4]}, {s[5], s[4], s[2]}}});
        }
    }
    for (std::size_t i = 0; i < count; ++i) saved.air[i] = float(air.of(saved.id[i]).share);
    const std::vector<Vector> forces = state.get_vectors("fluid/force", count);
    std::vector<double> shifting(4 * count);
    std::vector<Vector> carried(count, Vector::Zero());
    if (model.numerics.shifts() && state.has("fluid/shift")) {
        shifting = state.get<double>("fluid/shift", 4 * count);
        carried = state.get_vectors("fluid/shift_acceleration", count);
    }

    std::vector<std::size_t> rows(count);
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::sort(rows, {}, [&](std::size_t row) { return saved.id[row]; });
    fluid.resize(0);
    rates.clear();
    shifts.clear();
    for (const std::size_t row : rows) {
        fluid.append(saved, row);
        rates.push_back({forces[row], 0});
        shifts.push_back({Vector(&shifting[4 * row]), carried[row], shifting[4 * row + 3]});
    }
}

}  // namespace springtide::reference
