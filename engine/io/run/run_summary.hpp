// Reads what a run file holds, without its frames.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace springtide {

struct ProbeSummary {
    std::string name;
    std::string kind;
    std::string units;
    std::size_t samples = 0;
    double least = 0;  // For a vector, these are of its length.
    double most = 0;
    std::size_t components = 1;
    std::vector<double> values;  // one sample after another
};

// How well the fluid kept its volume, over the frames.
struct PackingSummary {
    double last_volume_error = 0;
    double worst_volume_error = 0;  // the furthest from zero
    double greatest_compression = 0;
    double first_sound_speed = 0;  // m/s
    double last_sound_speed = 0;
};

struct RunSummary {
    std::int64_t format_version = 0;
    std::map<std::string, std::string> texts;  // the root's attributes, such as "status"
    std::int64_t steps = 0;
    std::int64_t lost = 0;
    int dimensions = 3;
    double spacing = 0;  // m
    std::size_t frames = 0;
    std::size_t particles = 0;  // in the first frame
    double time = 0;            // of the last frame
    std::vector<std::string> objects;
    std::vector<std::string> walls;
    std::vector<double> probe_times;  // s
    std::vector<ProbeSummary> probes;
    std::optional<PackingSummary> packing;  // none without fluid, or in an older run
};

// Throws InputError if the file is not a run that this version can read.
RunSummary summarise_run(const std::filesystem::path& path);

}  // namespace springtide
