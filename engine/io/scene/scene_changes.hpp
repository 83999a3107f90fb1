// How the scene of a run that is to be resumed differs from the one that it began with.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace springtide {

struct SceneSource {
    std::string text;
    std::string overrides;  // one to a line
    std::string files;      // as files_of() gives them; empty if they are not known
};

struct NamedFile {
    std::string key;
    std::filesystem::path path;
};

// The meshes and tables that a scene reads.
std::vector<NamedFile> named_files(const SceneSource& scene, const std::filesystem::path& folder);

// A line for each of those: its key, size and checksum.
std::string files_of(const SceneSource& scene, const std::filesystem::path& folder);

// One line for each value that differs, other than the duration. Comments, layout and whether a
// value came from --set do not count. Throws InputError, at `place`, if `before` is not TOML.
std::vector<std::string> changes_between(const SceneSource& before, const SceneSource& now,
                                         const std::string& place);

}  // namespace springtide
