#include "studies/compare/channels.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "engine/base/errors.hpp"
#include "engine/io/text/fields.hpp"
#include "engine/io/text/markup.hpp"
#include "engine/io/text/suggest.hpp"

namespace springtide {
namespace {

bool names_component(const Channel& channel, std::string_view name) {
    if (channel.component.empty() ||
        !same_ignoring_case(name.substr(0, channel.probe.size()), channel.probe))
        return false;
    std::string rest(name.substr(channel.probe.size()));
    std::erase_if(rest, [](char letter) {
        return std::string_view(" _.-:[]()").find(letter) != std::string_view::npos;
    });
    return same_ignoring_case(rest, channel.component);
}

Words names_of(const std::vector<Channel>& channels) {
    Words names;
    for (const Channel& channel : channels) names.push_back(channel.name);
    return names;
}

// Gives whether the name is known.
bool choose(const std::vector<Channel>& channels, std::string_view name,
            std::vector<bool>& chosen) {
    const std::optional<std::size_t> one = find_channel(channels, name);
    bool known = false;
    for (std::size_t k = 0; k < channels.size(); ++k) {
        if (one ? k == *one
                : same_ignoring_case(channels[k].probe, name) && !channels[k].is_magnitude())
            chosen[k] = known = true;
    }
    return known;
}

}  // namespace

std::vector<Channel> probe_channels(const RunSummary& run, const std::string& file) {
    if (run.probes.empty())
        throw InputError(file,
                         "the run has no probes. Add a [probes] table to its scene, or compare a "
                         "profile with --along.");
    std::vector<Channel> channels;
    for (const ProbeSummary& probe : run.probes) {
        const std::vector<std::string> components =
            probe.components == 1 ? std::vector<std::string>{""}
                                  : std::vector<std::string>{"x", "y", "z", "magnitude"};
        for (std::size_t axis = 0; axis < components.size(); ++axis) {
            Channel channel{probe.name, probe.name, components[axis], probe.units};
            // Another probe may be called load_x.
            const auto taken = [&](const ProbeSummary& other) {
                return other.name == channel.name;
            };
            for (std::string joint = "_";
                 probe.components > 1 && std::any_of(run.probes.begin(), run.probes.end(), taken);
                 joint.push_back('_'))
                channel.name = fmt::format("{}{}{}", probe.name, joint, channel.component);
            // A run that was killed may have written more of one probe than of the times.
            channel.values.assign(run.probe_times.size(), NAN);
            channel.displacements = channel.values;
            const double* first = probe.values.data();
            for (std::size_t k = 0; k < std::min(probe.samples, channel.values.size()); ++k) {
                const double* row = probe.values.data() + k * probe.components;
                channel.values[k] = axis == 3 ? std::hypot(row[0], row[1], row[2]) : row[axis];
                channel.displacements[k] =
                    axis == 3 ? std::hypot(row[0] - first[0], row[1] - first[1], row[2] - first[2])
                              : row[axis] - first[axis];
            }
            channels.push_back(std::move(channel));
        }
    }
    return channels;
}

std::vector<Channel> particle_channels() {
    return {{"vx", "velocity", "x", "m/s"},     {"vy", "velocity", "y", "m/s"},
            {"vz", "velocity", "z", "m/s"},     {"speed", "velocity", "magnitude", "m/s"},
            {"pressure", "pressure", "", "Pa"}, {"density", "density", "", "kg/m^3"}};
}

std::optional<std::size_t> find_channel(const std::vector<Channel>& channels,
                                        std::string_view name) {
    for (int looseness = 0; looseness < 3; ++looseness) {
        for (std::size_t k = 0; k < channels.size(); ++k) {
            const std::string_view own = trimmed(channels[k].name);
            if (looseness == 0   ? own == name
                : looseness == 1 ? same_ignoring_case(own, name)
                                 : names_component(channels[k], name))
                return k;
        }
    }
    // csv_field() puts an apostrophe before what looks like a formula.
    return name.starts_with('\'') ? find_channel(channels, name.substr(1)) : std::nullopt;
}

std::string guess_channel(const std::vector<Channel>& channels, std::string_view name) {
    for (const Channel& channel : channels) {
        if (!channel.component.empty() && same_ignoring_case(channel.probe, name))
            return fmt::format(" {0} is a vector: name {0}_x, {0}_y, {0}_z or {0}_magnitude.",
                               channel.probe);
    }
    const std::optional<std::string_view> close = close_word(name, names_of(channels));
    return close ? fmt::format(" Did you mean {:?}?", *close) : "";
}

std::string suggest_channel(const std::vector<Channel>& channels, std::string_view name) {
    const std::string guess = guess_channel(channels, name);
    return guess.empty() ? fmt::format(" It has {}.", fmt::join(names_of(channels), ", ")) : guess;
}

std::vector<bool> choose_channels(const std::vector<Channel>& channels,
                                  const std::vector<std::string>& lists) {
    std::vector<bool> chosen(channels.size(), lists.empty());
    for (const std::string& list : lists) {
        if (choose(channels, list, chosen)) continue;  // A name may have a comma in it.
        for (std::size_t start = 0; start <= list.size();) {
            const std::size_t end = std::min(list.find(',', start), list.size());
            const std::string_view name =
                trimmed(std::string_view(list).substr(start, end - start));
            if (!choose(channels, name, chosen)) {
                throw InputError(
                    fmt::format("--probes {}", list),
                    fmt::format("the run has no {:?}.{}", name, suggest_channel(channels, name)));
            }
            start = end + 1;
        }
    }
    return chosen;
}

std::string channels_csv(const std::vector<double>& times, const std::vector<Channel>& channels) {
    std::string text = "time";
    for (const Channel& channel : channels) text.append(1, ',').append(csv_field(channel.name));
    for (std::size_t k = 0; k < times.size(); ++k) {
        text += fmt::format("\n{}", times[k]);
        for (const Channel& channel : channels) {
            text.push_back(',');
            if (std::isfinite(channel.values[k])) text += fmt::format("{}", channel.values[k]);
        }
    }
    text.push_back('\n');
    return text;
}

}  // namespace springtide
