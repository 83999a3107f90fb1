// What a fit file says. docs/fit.md gives its keys.
#pragma once

#include <filesystem>

#include "engine/expression/expression.hpp"
#include "studies/fit/search.hpp"

namespace springtide::fitting {

struct Parameter {
    std::string place;
    std::string name;
    std::string key;  // of the scene; empty if it stands in `set` alone
    double least = 0;
    double most = 1;
    double start = 0.5;
    bool logarithmic = false;

    // The search sees a share of the range.
    [[nodiscard]] double share_of(double value) const {
        return logarithmic ? std::log(value / least) / std::log(most / least)
                           : (value - least) / (most - least);
    }
    [[nodiscard]] double value_at(double share) const {
        if (share >= 1) return most;
        return logarithmic ? least * std::pow(most / least, share) : std::lerp(least, most, share);
    }
    [[nodiscard]] std::string placeholder() const { return "{" + name + "}"; }
};

// An expression, which can be parsed once the scene has said what probes there are.
struct Formula {
    std::string place;
    std::string text;
    // Throws InputError at the line and column of a mistake.
    std::function<expression::Expression(std::span<const expression::Variable>)> parse;
};

struct DataDefinition {
    struct Weight {
        std::string place;
        std::string channel;
        double value;
    };

    std::string place;
    std::filesystem::path file;
    std::optional<std::string> by;
    std::vector<std::string> columns;  // each is COLUMN=PROBE
    std::vector<std::string> scales;   // each is COLUMN=FACTOR
    std::vector<Weight> weights;
    double window = 0;  // s; of a moving average
    bool displacement = false;
};

enum class Method { cma_es, lbfgs };

const char* name_of(Method method);

struct Plan {
    Method method = Method::cma_es;
    std::optional<std::size_t> population;
    std::optional<std::size_t> evaluations;  // at most
    std::uint64_t seed = 1;
    double tolerance = 1e-3;   // of each range
    double difference = 1e-3;  // of each range
};

struct FitDefinition {
    std::filesystem::path scene;
    std::string scene_text;
    std::vector<std::string> overrides;  // in which {NAME} stands for a parameter
    std::vector<Parameter> parameters;
    std::optional<DataDefinition> data;
    std::optional<Formula> objective;  // the misfit, if absent
    std::vector<Formula> constraints;
    double from = 0;  // s; the stretch of the probes that counts
    double to = HUGE_VAL;
    Plan plan;
};

// Throws InputError with the place and the cause.
FitDefinition read_fit_file(const std::filesystem::path& path);

}  // namespace springtide::fitting
