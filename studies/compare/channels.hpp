// What a run has to compare, as named columns of numbers.
#pragma once

#include <optional>

#include "engine/io/run/run_summary.hpp"

namespace springtide {

// A probe, or one component of a vector.
struct Channel {
    std::string name;       // such as "H1" or "load_x"
    std::string probe;      // "load"
    std::string component;  // "x", "y", "z" or "magnitude"; empty for a scalar
    std::string units;
    std::vector<double> values = {};  // at the run's probe times
    // The same since the first. For a magnitude, that is the length of the vector's change.
    std::vector<double> displacements = {};

    [[nodiscard]] bool is_magnitude() const { return component == "magnitude"; }
};

// Throws InputError if the run has no probes. `file` is for messages.
std::vector<Channel> probe_channels(const RunSummary& run, const std::string& file);

// The quantities of particles, named as read_run_columns() takes them, with no values.
std::vector<Channel> particle_channels();

// By its own name, or else in any case and with any of load.x, load x, load[x] and the like.
std::optional<std::size_t> find_channel(const std::vector<Channel>& channels,
                                        std::string_view name);

// What to say about a name that is no channel's, after a space. A guess is empty unless a channel
// is close, where a suggestion lists them all.
std::string guess_channel(const std::vector<Channel>& channels, std::string_view name);
std::string suggest_channel(const std::vector<Channel>& channels, std::string_view name);

// Whether each channel is in these comma-separated lists, where a vector's name stands for its
// components. With no lists, all are. Throws InputError for an unknown name.
std::vector<bool> choose_channels(const std::vector<Channel>& channels,
                                  const std::vector<std::string>& lists);

// With every digit, so that it reads back exactly. A NaN is an empty cell.
std::string channels_csv(const std::vector<double>& times, const std::vector<Channel>& channels);

}  // namespace springtide
