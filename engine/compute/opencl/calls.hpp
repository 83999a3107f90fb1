// Calls into OpenCL, with their results checked.
#pragma once

#include <CL/cl.h>
#include <fmt/format.h>

#include <cstdio>
#include <memory>

#include "engine/base/errors.hpp"

namespace springtide::opencl {

inline void check(cl_int result, std::string_view doing) {
    if (result == CL_SUCCESS) return;
    const bool memory = result == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                        result == CL_OUT_OF_HOST_MEMORY || result == CL_INVALID_BUFFER_SIZE;
    throw RunError(fmt::format("OpenCL failed while {}: {}error {}.", doing,
                               memory ? "out of memory, " : "", result));
}

// A destructor cannot throw.
inline void check_release(cl_int result) {
    if (result != CL_SUCCESS)
        std::fprintf(stderr, "OpenCL failed while cleaning up: error %d.\n", result);
}

// Calls a function that reports through its last argument, and owns what it makes.
template <class Object, class Create, class... Arguments>
std::shared_ptr<Object> make(std::string_view doing, cl_int (*release)(Object*), Create create,
                             Arguments... arguments) {
    cl_int result = CL_SUCCESS;
    Object* const object = create(arguments..., &result);
    check(result, doing);
    return {object, [release](Object* owned) { check_release(release(owned)); }};
}

template <class Query, class... Arguments>
std::string text_of(Query query, Arguments... arguments) {
    std::size_t size = 0;
    check(query(arguments..., 0, nullptr, &size), "asking for a description");
    std::string text(size, '\0');
    check(query(arguments..., size, text.data(), nullptr), "asking for a description");
    return text.substr(0, text.find('\0'));
}

template <class Value, class Query, class... Arguments>
Value value_of(Query query, Arguments... arguments) {
    Value value{};
    check(query(arguments..., sizeof value, &value, nullptr), "asking for a property");
    return value;
}

}  // namespace springtide::opencl
