// Checked calls of CUDA's runtime, and ownership of what they make.
#pragma once

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <cstdio>
#include <memory>
#include <string_view>

#include "engine/base/errors.hpp"

namespace springtide::cuda {

inline void check(cudaError_t result, std::string_view doing) {
    if (result == cudaSuccess) return;
    throw RunError(fmt::format("CUDA failed while {}: {}.", doing, cudaGetErrorString(result)));
}

// A destructor cannot throw.
inline void check_release(cudaError_t result) {
    if (result != cudaSuccess)
        std::fprintf(stderr, "CUDA failed while cleaning up: %s.\n", cudaGetErrorString(result));
}

template <class Object>
std::shared_ptr<Object> own(Object* object, cudaError_t (*destroy)(Object*)) {
    return {object, [destroy](Object* owned) { check_release(destroy(owned)); }};
}

}  // namespace springtide::cuda
