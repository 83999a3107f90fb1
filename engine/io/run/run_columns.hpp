// Reads one quantity of a run's particles as a column of numbers.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace springtide {

bool is_hdf5_file(const std::filesystem::path& path);

struct RunSelection {
    std::optional<long> frame = -1;     // from the end if negative; every frame if absent
    std::optional<std::string> object;  // every object if absent
};

struct RunColumns {
    std::vector<std::vector<double>> values;
    std::string frames;  // which were read, in words
};

// Throws InputError for a file that is not a run, and for a column, frame or object that it lacks.
RunColumns read_run_columns(const std::filesystem::path& path,
                            const std::vector<std::string>& names, const RunSelection& selection);

}  // namespace springtide
