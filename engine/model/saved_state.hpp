// All that a simulation needs to go on later, as named arrays in SI units. Any solver can read what
// another saved. docs/long-runs.md lists the names.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "engine/geometry/shape.hpp"
#include "engine/model/springs.hpp"

namespace springtide {

// A saved state lacks something, or does not fit the model.
class StateError : public std::runtime_error {
  public:
    explicit StateError(const std::string& name)
        : std::runtime_error(name + " is missing, or does not fit the scene") {}
};

struct SavedState {
    struct Array {
        std::size_t columns = 1;
        std::variant<std::vector<float>, std::vector<double>, std::vector<std::uint32_t>,
                     std::vector<std::uint64_t>>
            values;
    };

    template <class Value>
    void put(const std::string& name, std::vector<Value> values, std::size_t columns = 1) {
        arrays[name] = {columns, std::move(values)};
    }

    template <class Value>
    void put_one(const std::string& name, Value value) {
        put(name, std::vector{value});
    }

    void put_vectors(const std::string& name, const std::vector<Vector>& vectors);

    [[nodiscard]] bool has(const std::string& name) const { return arrays.contains(name); }

    // The getters convert, and throw StateError unless there are so many values.
    template <class Value>
    [[nodiscard]] std::vector<Value> get(const std::string& name,
                                         std::optional<std::size_t> count = {}) const;

    template <class Value>
    [[nodiscard]] Value get_one(const std::string& name) const {
        return get<Value>(name, 1).front();
    }

    // Each is less than `end`.
    [[nodiscard]] std::vector<std::uint32_t> get_indices(
        const std::string& name, std::size_t end, std::optional<std::size_t> count = {}) const;
    [[nodiscard]] std::vector<Vector> get_vectors(const std::string& name, std::size_t count) const;
    [[nodiscard]] const std::string& text(const std::string& name) const;

    std::map<std::string, Array> arrays;
    std::map<std::string, std::string> texts;
};

// On several ranks, each holds a share of the rows of such an array, and the whole of every other.
bool has_a_row_for_each_particle(const std::string& name);

// What can stop, and go on later.
class Resumable {
  public:
    virtual ~Resumable() = default;

    virtual void save(SavedState& state) const = 0;

    // From what was saved with the same scene, though perhaps for another duration. Probes cannot
    // be read until it has taken a step. Throws StateError.
    virtual void restore(const SavedState& state) = 0;
};

// Those of these springs that had broken.
std::vector<std::uint32_t> broken_in(const SavedState& state, const Springs& springs);

struct SolverStatus;
void save_status(const SolverStatus& status, SavedState& state);
// All but its count of particles.
SolverStatus saved_status(const SavedState& state);

}  // namespace springtide
