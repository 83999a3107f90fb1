#include "engine/compute/opencl/row_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "kernels/rows.hpp"

namespace springtide {
namespace {

constexpr std::string_view row_parameters =
    "__global const uchar* restrict row_inbox, ulong row_first, uint row_stride, "
    "__global uchar* row_arena, __global uchar* row_outbox";

std::string_view without_blanks(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n\\";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// A macro in capitals may follow a parameter's name.
std::string_view without_attributes(std::string_view parameter) {
    const std::size_t name = parameter.find_last_of("abcdefghijklmnopqrstuvwxyz");
    return parameter.substr(0, parameter.find_first_of(" \n\\", name));
}

std::string without_comments(std::string_view source) {
    std::string text;
    for (std::size_t at = 0; at < source.size(); ++at) {
        const std::string_view next = source.substr(at, 2);
        if (next == "//") at = source.find('\n', at);
        if (next == "/*") at = std::min(source.find("*/", at), source.size()) + 2;
        if (at >= source.size()) break;
        text.push_back(source[at]);
    }
    return text;
}

std::string_view body_of_macro(std::string_view source, std::string_view name) {
    const std::string start = fmt::format("#define {} ", name);
    const std::size_t found = source.find(start);
    if (found == std::string_view::npos)
        throw std::logic_error(fmt::format("a kernel has the unknown parameters {}", name));
    const std::size_t begin = found + start.size();
    std::size_t end = source.find('\n', begin);
    while (end != std::string_view::npos && source[end - 1] == '\\')
        end = source.find('\n', end + 1);
    return source.substr(begin, end - begin);
}

// A list may name macros that stand for more of it.
void declare_parameters(std::string_view list, std::string_view source, std::string& text) {
    for (std::size_t begin = 0; begin < list.size();) {
        const std::size_t end = std::min(list.find(',', begin), list.size());
        const std::string_view parameter =
            without_attributes(without_blanks(list.substr(begin, end - begin)));
        begin = end + 1;
        const std::size_t last_gap = parameter.find_last_of(" \n*");
        if (last_gap == std::string_view::npos) {
            declare_parameters(body_of_macro(source, parameter), source, text);
            continue;
        }
        const std::string_view type = without_blanks(parameter.substr(0, last_gap + 1));
        text += type.find('*') == std::string_view::npos
                    ? fmt::format("{} = FROM_ROW({});\n", parameter, type)
                    : fmt::format("{} = ({})(row_arena + FROM_ROW(ulong));\n", parameter, type);
    }
}

}  // namespace

std::string source_in_rows(std::string_view source) {
    const std::string plain = without_comments(source);
    // As place_in_row, for the compiler to work out. The last three macros are for kernels that are
    // themselves made by macros, which the loop below cannot parse: see
    // kernels/neighbours/opencl.h.
    std::string text = fmt::format(R"(
#define ROW_ALIGNMENT(size) (((size) & -(size)) < {0} ? (size) & -(size) : {0})
#define FROM_ROW(Type) (*(__global const Type*)(row_start + (row_end = sizeof(Type) + \
    ((row_end + ROW_ALIGNMENT(sizeof(Type)) - 1) & -ROW_ALIGNMENT(sizeof(Type)))) - sizeof(Type)))
#define BEGIN_IN_ROWS(name) void name({1}) {{ \
    __global const uchar* const row_start = row_inbox + row_first + get_global_id(1) * row_stride; \
    size_t row_end = 0;
#define VALUE_FROM_ROW(Type, name) Type name = FROM_ROW(Type);
#define BUFFER_FROM_ROW(Type, name) \
    __global Type* name = (__global Type*)(row_arena + FROM_ROW(ulong));
)",
                                   kernels::row_alignment, row_parameters);
    std::size_t done = 0;
    for (std::size_t at = 0; (at = plain.find("KERNEL void ", done)) != std::string::npos;) {
        const std::size_t list = plain.find('(', at) + 1;
        const std::size_t end = plain.find(')', list);
        text.append(plain, done, list - done).append(row_parameters).append(R"() {
__global const uchar* const row_start = row_inbox + row_first + get_global_id(1) * row_stride;
size_t row_end = 0;
)");
        declare_parameters(std::string_view(plain).substr(list, end - list), plain, text);
        done = plain.find('{', end) + 1;
    }
    return text.append(plain, done);
}

// The numbers are the kinds of Chore.
const char* const mover_source = R"(
__kernel void move_in_rows(__global uchar* inbox, ulong first, uint stride, __global uchar* arena,
                           __global uchar* outbox) {
    const ulong4 chore = *(__global const ulong4*)(inbox + first + get_global_id(1) * stride);
    const ulong place = chore.x, staged = chore.y, bytes = chore.z, kind = chore.w;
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
