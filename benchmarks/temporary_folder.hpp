#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "engine/base/errors.hpp"

namespace springtide {

// It is removed with all that it holds.
struct TemporaryFolder {
    TemporaryFolder() {
        std::error_code error;
        path = std::filesystem::temp_directory_path(error) / "springtide.XXXXXX";
        if (error) throw RunError(fmt::format("TMPDIR names no folder: {}.", error.message()));
        if (mkdtemp(path.data()) == nullptr)
            throw RunError(fmt::format("{}: cannot create it: {}.", path, std::strerror(errno)));
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    std::string path;
};

}  // namespace springtide
