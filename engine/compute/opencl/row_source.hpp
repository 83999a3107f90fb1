// The batched forms of OpenCL's kernels: see kernels/backends/batch_rows.hpp. OpenCL 1.2 cannot
// keep a pointer in memory, so a row gives a buffer by its place in the arena.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace springtide {

struct KernelParameter {
    std::string type;  // as OpenCL C declares it
    std::string name;
    bool is_buffer = false;
    bool is_restrict = false;
};
using Signatures = std::map<std::string, std::vector<KernelParameter>>;  // by the kernel's name

// The same program with kernels that return at once. It builds quickly, and the driver can then be
// asked for their signatures.
std::string source_of_signatures(std::string_view source);

// The same program, in which each kernel starts by reading its arguments from its row. A separate
// wrapper kernel would be simpler, but OpenCL 1.2 does not define a call to a kernel that declares
// local memory.
std::string source_in_rows(std::string_view source, const Signatures& signatures);

// A program with the kernel move_in_rows.
extern const char* const mover_source;

}  // namespace springtide
