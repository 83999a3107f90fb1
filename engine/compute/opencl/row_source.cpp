#include "engine/compute/opencl/row_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "kernels/backends/batch_rows.hpp"

namespace springtide {
namespace {

constexpr std::string_view row_parameters =
    "__global const uchar* restrict row_inbox, ulong row_first, uint row_stride, "
    "__global uchar* row_arena, __global uchar* row_outbox";

// FROM_ROW reads the next argument, at the offset that kernels::place_in_row gives it. The other
// macros serve kernels that are themselves made by macros, in kernels/neighbours/opencl.h.
std::string row_macros(std::string_view first_statement) {
    return fmt::format(R"(
#define ROW_ALIGNMENT(size) (((size) & -(size)) < {0} ? (size) & -(size) : {0})
#define FROM_ROW(Type) (*(__global const Type*)(row_start + (row_end = sizeof(Type) + \
    ((row_end + ROW_ALIGNMENT(sizeof(Type)) - 1) & -ROW_ALIGNMENT(sizeof(Type)))) - sizeof(Type)))
#define BEGIN_IN_ROWS(name) void name({1}) {{ {2} \
    __global const uchar* const row_start = row_inbox + row_first + get_global_id(1) * row_stride; \
    size_t row_end = 0;
#define VALUE_FROM_ROW(Type, name) Type name = FROM_ROW(Type);
#define BUFFER_FROM_ROW(Type, name) \
    __global Type* name = (__global Type*)(row_arena + FROM_ROW(ulong));
)",
                       kernels::row_alignment, row_parameters, first_statement);
}

// Copies the source, with each kernel's head, up to its opening brace, as `rewrite` gives it.
template <class Rewrite>
std::string with_heads(std::string_view source, const Rewrite& rewrite) {
    constexpr std::string_view start = "void ";
    constexpr std::string_view keyword = "KERNEL ";
    std::string text;
    for (std::size_t at = 0; (at = source.find("KERNEL void ")) != std::string_view::npos;) {
        at += keyword.size();
        const std::string_view head = source.substr(at, source.find('{', at) + 1 - at);
        const std::string name(head.substr(start.size(), head.find('(') - start.size()));
        text.append(source.substr(0, at)).append(rewrite(name, std::string(head)));
        source.remove_prefix(at + head.size());
    }
    return text.append(source);
}

}  // namespace

std::string source_of_signatures(std::string_view source) {
    return row_macros("return;") +
           with_heads(source, [](const std::string& /*name*/, const std::string& head) {
               return head + " return;";
           });
}

std::string source_in_rows(std::string_view source, const Signatures& signatures) {
    return row_macros("") +
           with_heads(source, [&](const std::string& name, const std::string& head) {
               const auto found = signatures.find(name);
               if (found == signatures.end()) return head;  // The preprocessor leaves it out.
               std::string text = fmt::format("BEGIN_IN_ROWS({})", name);
               for (const KernelParameter& one : found->second) {
                   text += one.is_buffer
                               ? fmt::format(" {0} {1}{2} = ({0})(row_arena + FROM_ROW(ulong));",
                                             one.type, one.is_restrict ? "restrict " : "", one.name)
                               : fmt::format(" VALUE_FROM_ROW({}, {})", one.type, one.name);
               }
               return text;
           });
}

// The numbers are the kinds of Transfer.
const char* const mover_source = R"(
__kernel void move_in_rows(__global uchar* inbox, ulong first, uint stride, __global uchar* arena,
                           __global uchar* outbox) {
    const ulong4 transfer = *(__global const ulong4*)(inbox + first + get_global_id(1) * stride);
    const ulong place = transfer.x, staged = transfer.y, bytes = transfer.z, kind = transfer.w;
    __global uchar* const to = kind == 2 ? outbox + staged : arena + place;
    __global const uchar* const from = kind == 2 ? arena + place : inbox + staged;
    const ulong words = place % 16 == 0 ? bytes / 16 : 0;
    for (ulong k = get_global_id(0); k < words; k += get_global_size(0))
        ((__global uint4*)to)[k] = kind == 0 ? (uint4)(0) : ((__global const uint4*)from)[k];
    for (ulong k = 16 * words + get_global_id(0); k < bytes; k += get_global_size(0))
        to[k] = kind == 0 ? 0 : from[k];
}
)";

}  // namespace springtide
