#include "engine/model/saved_state.hpp"

#include <algorithm>
#include <cmath>

#include "engine/model/solver.hpp"

namespace springtide {

void SavedState::put_vectors(const std::string& name, const std::vector<Vector>& vectors) {
    std::vector<double> values(3 * vectors.size());
    for (std::size_t k = 0; k < vectors.size(); ++k)
        std::copy_n(vectors[k].data(), 3, &values[3 * k]);
    put(name, std::move(values), 3);
}

template <class Value>
std::vector<Value> SavedState::get(const std::string& name,
                                   std::optional<std::size_t> count) const {
    const auto found = arrays.find(name);
    if (found == arrays.end()) throw StateError(name);
    const auto convert = [&]<class Stored>(const std::vector<Stored>& values) {
        if (values.size() != count.value_or(values.size()) ||
            std::is_integral_v<Stored> != std::is_integral_v<Value>)
            throw StateError(name);
        std::vector<Value> converted(values.size());
        std::transform(values.begin(), values.end(), converted.begin(),
                       [](Stored value) { return Value(value); });
        return converted;
    };
    return std::visit(convert, found->second.values);
}

template std::vector<float> SavedState::get(const std::string&, std::optional<std::size_t>) const;
template std::vector<double> SavedState::get(const std::string&, std::optional<std::size_t>) const;
template std::vector<std::uint32_t> SavedState::get(const std::string&,
                                                    std::optional<std::size_t>) const;
template std::vector<std::uint64_t> SavedState::get(const std::string&,
                                                    std::optional<std::size_t>) const;

std::vector<std::uint32_t> SavedState::get_indices(const std::string& name, std::size_t end,
                                                   std::optional<std::size_t> count) const {
    std::vector<std::uint32_t> indices = get<std::uint32_t>(name, count);
    if (std::any_of(indices.begin(), indices.end(), [&](std::uint32_t k) { return k >= end; }))
        throw StateError(name);
    return indices;
}

std::vector<Vector> SavedState::get_vectors(const std::string& name, std::size_t count) const {
    const std::vector<double> values = get<double>(name, 3 * count);
    std::vector<Vector> vectors(count);
    for (std::size_t k = 0; k < count; ++k) vectors[k] = Vector(&values[3 * k]);
    return vectors;
}

const std::string& SavedState::text(const std::string& name) const {
    const auto found = texts.find(name);
    if (found == texts.end()) throw StateError(name);
    return found->second;
}

bool has_a_row_for_each_particle(const std::string& name) {
    return name.starts_with("fluid/") && !name.starts_with("fluid/let_") &&
           !name.starts_with("fluid/sound_speed") && !name.starts_with("fluid/compression_");
}

std::vector<std::uint32_t> broken_in(const SavedState& state, const Springs& springs) {
    return springs.own_among(
        state.get_indices("solids/broken_springs", springs.list.size() + springs.left_out));
}

void save_status(const SolverStatus& status, SavedState& state) {
    state.put_one("clock/time", status.time);
    state.put_one("clock/time_step", status.time_step);
    state.put_one("clock/steps", status.steps);
    state.put_one<std::uint64_t>("fluid/let_in", status.let_in);
    state.put_one<std::uint64_t>("fluid/let_out", status.let_out);
    state.put_one("fluid/sound_speed_gain", status.sound_speed_gain);
}

SolverStatus saved_status(const SavedState& state) {
    SolverStatus status;
    status.time = state.get_one<double>("clock/time");
    status.time_step = state.get_one<double>("clock/time_step");
    status.steps = state.get_one<std::uint64_t>("clock/steps");
    status.let_in = state.get_one<std::uint64_t>("fluid/let_in");
    status.let_out = state.get_one<std::uint64_t>("fluid/let_out");
    if (!std::isfinite(status.time) || status.time < 0) throw StateError("clock/time");
    // An older checkpoint has no gain, since its sound speed never changed.
    if (state.has("fluid/sound_speed_gain"))
        status.sound_speed_gain = state.get_one<double>("fluid/sound_speed_gain");
    if (!std::isfinite(status.sound_speed_gain) || status.sound_speed_gain < 1)
        throw StateError("fluid/sound_speed_gain");
    return status;
}

}  // namespace springtide
