// GLFW and OpenGL are loaded when a window opens, so that every other command starts on a machine
// that has neither. Include this in place of GLFW's own header.
#pragma once

#include <GLFW/glfw3.h>

namespace springtide::viewer {

// Throws RunError if GLFW is not installed.
void* glfw_symbol(const char* name);

}  // namespace springtide::viewer

#define SPRINGTIDE_LATE(name) \
    reinterpret_cast<decltype(&(name))>(springtide::viewer::glfw_symbol(#name))

// CMake writes this from GLFW's header. It defines each function's name as SPRINGTIDE_LATE(name).
#include "late_glfw_names.hpp"

namespace springtide::viewer {

// A function of OpenGL, in the current context.
template <class Function>
Function gl(const char* name) {
    return reinterpret_cast<Function>(glfwGetProcAddress(name));
}

}  // namespace springtide::viewer
