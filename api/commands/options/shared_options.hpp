// The kinds of option, and the groups of options, that several commands take.
#pragma once

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cmath>

#include "api/commands/common/command.hpp"
#include "api/objects/inside.hpp"
#include "engine/base/errors.hpp"

namespace springtide::commands {

// An option that takes one of a few words.
template <class Value>
void add_choice(CLI::App& command, const std::string& name, const std::string& help,
                const std::vector<std::pair<std::string, Value>>& choices,
                const std::function<void(Value)>& take) {
    std::vector<std::string> words;
    words.reserve(choices.size());
    for (const auto& choice : choices) words.push_back(choice.first);
    const auto choose = [=](const std::string& word) {
        const auto found = std::find(words.begin(), words.end(), word);
        if (found == words.end()) {
            throw InputError(name + " " + word,
                             fmt::format("the choices are {}.", fmt::join(words, ", ")));
        }
        take(choices[std::size_t(found - words.begin())].second);
    };
    command.add_option_function<std::string>(name, choose, help)
        ->type_name(fmt::format("{}", fmt::join(words, "|")));
}

// Unlike CLI11's own range, this refuses NaN, and says what it wants in plain words.
inline CLI::Validator between(double least, double most) {
    const auto objection = [=](const std::string& text) {
        double value = NAN;
        const auto end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
        if (end == text.data() + text.size() && value >= least && value <= most)
            return std::string();
        return fmt::format("needs a number from {:g} to {:g}, not \"{}\"", least, most, text);
    };
    return {objection, ""};
}

// A transform, since CLI11 would read 010 as 8, and 1e6 not at all.
inline CLI::Validator whole_between(double least, double most) {
    const auto rewrite = [=](std::string& text) {
        double value = NAN;
        const auto end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
        if (end != text.data() + text.size() || !(value >= least && value <= most) ||
            value != std::floor(value))
            return fmt::format("needs a whole number from {:g} to {:g}, not \"{}\"", least, most,
                               text);
        text = fmt::format("{}", std::int64_t(value));
        return std::string();
    };
    return {rewrite, ""};
}

inline void add_precision(CLI::App& command, SolverOptions& solver) {
    using Choice = std::optional<Precision>;
    add_choice<Choice>(command, "--precision", "auto is single, or double for a very stiff solid",
                       api::precision_choices(),
                       [&](Choice precision) { solver.precision = precision; });
}

inline void add_device_options(CLI::App& command, SolverOptions& solver) {
    using Choice = api::BackendChoice;
    add_choice<Choice>(command, "--backend", "auto takes CUDA, then an OpenCL GPU, then the CPU",
                       api::backend_choices(),
                       [&](Choice choice) { std::tie(solver.backend, solver.reference) = choice; });
    command.add_option("--device", solver.device, "The device's number, from `springtide devices`")
        ->transform(whole_between(0, 1e6))
        ->type_name("N");
    command.add_option("--threads", solver.device_options.threads, "CPU threads (default: all)")
        ->transform(whole_between(1, 1024))
        ->type_name("N");
    add_choice<int>(command, "--vector-bits", "The CPU's vector width (default: the widest)",
                    {{"128", 128}, {"256", 256}, {"512", 512}},
                    [&](int bits) { solver.device_options.vector_bits = bits; });
    command.add_flag_callback(
        "--portable", [&] { solver.device_options.tuned = false; },
        "Run the portable form of every tuned kernel");
}

inline void add_solver_options(CLI::App& command, SolverOptions& solver) {
    add_device_options(command, solver);
    add_choice<std::optional<Accumulate>>(
        command, "--accumulate", "How forces are summed; auto goes by the scene and the device",
        api::accumulate_choices(),
        [&](std::optional<Accumulate> accumulate) { solver.accumulate = accumulate; });
    add_precision(command, solver);
    command.add_flag("--deterministic", solver.deterministic,
                     "The same bits on every run with this device and build");
    command.add_flag_callback(
        "--no-fast-maths", [&] { solver.device_options.fast_maths = false; },
        "Divide and take roots exactly, and keep denormal numbers");
}

inline void add_overrides(CLI::App& command, Options& options) {
    // One value at a time, and taken whole: CLI11 would split one in brackets at its commas.
    command
        .add_option("--set", options.overrides,
                    "Override a scene value, as in simulation.spacing=0.01")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
}

// An option that may be repeated, and takes one value each time.
inline CLI::Option* add_repeated(CLI::App& command, const std::string& name,
                                 std::vector<std::string>& values, const std::string& help) {
    return command.add_option(name, values, help)->allow_extra_args(false);
}

inline CLI::Option* add_numbers(CLI::App& command, const std::string& name, int count,
                                std::vector<double>& values, const std::string& help) {
    return command.add_option(name, values, help)
        ->expected(count)
        ->allow_extra_args(false)
        ->check(between(-1e300, 1e300));
}

}  // namespace springtide::commands
