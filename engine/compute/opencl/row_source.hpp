// The twins in rows of OpenCL's kernels: see kernels/rows.hpp. OpenCL 1.2 cannot keep a pointer in
// memory, so a row gives a buffer by its place in the arena.
#pragma once

#include <string>

namespace springtide {

// The same program, in which each kernel starts by reading its arguments from its row.
std::string source_in_rows(std::string_view source);

// A program with the kernel move_in_rows.
extern const char* const mover_source;

}  // namespace springtide
