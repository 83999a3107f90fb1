#include "solvers/formulas/kernel_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/compute/run_time/run_time_kernels.hpp"
#include "kernels/backends/batch_rows.hpp"
#include "kernels/expressions/source.hpp"

namespace springtide {

namespace kernels {
extern const char* const cuda_dialect;  // NOLINT(readability-redundant-declaration)
}

namespace {

#define NAME(name, value) #name,
constexpr std::array operation_names{EXPRESSION_OPERATIONS(NAME)};
#undef NAME

#define ONE(name, value) expression::Operation::name,
constexpr std::array listed_operations{EXPRESSION_OPERATIONS(ONE)};
#undef ONE
static_assert(std::ranges::is_sorted(listed_operations) &&
              listed_operations.size() ==
                  1 + int(expression::Operation::choose) - int(expression::Operation::negate));

std::string evaluator_text(const Lowered& lowered) {
    const auto first_made = std::uint32_t(INPUT_COUNT + lowered.uniforms.size());
    const auto named = [&](std::uint32_t place) {
        if (place < INPUT_COUNT) return fmt::format("in[{}]", place);
        if (place < first_made) return fmt::format("uniforms[{}]", place - INPUT_COUNT);
        return fmt::format("r{}", place);
    };
    std::string text =
        "KERNEL_FUNCTION void evaluate(GLOBAL const real* uniforms, const real* in, real* out) {\n";
    for (std::uint32_t place = first_made; place < lowered.registers; ++place)
        text += fmt::format("    real {};\n", named(place));
    for (const auto& [operation, target, operands] : lowered.steps) {
        text += fmt::format("    {} = do_{}({}, {}, {});\n", named(target),
                            operation_names.at(int(operation) - int(expression::Operation::negate)),
                            named(operands[0]), named(operands[1]), named(operands[2]));
    }
    for (std::size_t k = 0; k < lowered.results.size(); ++k)
        text += fmt::format("    out[{}] = {};\n", k, named(lowered.results[k]));
    return text + "}\n";
}

}  // namespace

const char* name_of(FormulaKernel kernel) {
    return kernel == FormulaKernel::push_points ? "push_points" : "pull_links";
}

std::string kernel_text(const Lowered& lowered, FormulaKernel kernel, Backend backend,
                        Precision precision) {
    const char* const capitals =
        kernel == FormulaKernel::push_points ? "PUSH_POINTS" : "PULL_LINKS";
    const std::string_view opencl = kernels::program<kernels::Expressions>().opencl_source;
    if (backend == Backend::opencl)
        return fmt::format("#define {}\n{}{}", capitals, opencl, evaluator_text(lowered));

    const bool single = precision == Precision::single;
    return fmt::format(
        R"(#define {capitals}
#define CUDART_VERSION (1000 * __CUDACC_VER_MAJOR__ + 10 * __CUDACC_VER_MINOR__)
#define FIRST_GUESS(target) (*(target))
{dialect}
namespace springtide::kernels {{
using real = {real};
using fixed_point = std::uint{bits}_t;
using fixed_offset = std::int{bits}_t;
{shared}{evaluator}
namespace entry {{
extern "C" __global__ void __launch_bounds__({block}) {name}(Work work, {capitals}_PARAMETERS) {{
    kernels::{name}(work, {capitals}_ARGUMENTS);
}}
// Its batched form, as in kernels/backends/batch_rows.hpp. Braces take the arguments in order.
template <class Value> __device__ Value from_row(const char* row, unsigned& end) {{
    constexpr unsigned size = sizeof(Value), bit = size & -size, step = bit < {row} ? bit : {row};
    end = (end + step - 1) / step * step + size;
    return *reinterpret_cast<const Value*>(row + end - size);
}}
template <class... Values> struct Call {{
    __device__ Call(Values... values) {{ kernels::{name}(values...); }}
}};
template <class... Values> __device__ void call_with_row(void (*)(Values...), const char* row) {{
    unsigned end = 0;
    Call<Values...>{{from_row<Values>(row, end)...}};
}}
extern "C" __global__ void __launch_bounds__({block})
{name}_in_rows(const char* __restrict__ inbox, std::uint64_t first, unsigned stride) {{
    call_with_row((decltype(kernels::{name})*)nullptr, inbox + first + blockIdx.y * stride);
}}
}}
}}
)",
        fmt::arg("capitals", capitals), fmt::arg("dialect", kernels::cuda_dialect),
        fmt::arg("real", single ? "float" : "double"), fmt::arg("bits", single ? 32 : 64),
        fmt::arg("shared", opencl.substr(opencl.find("#define REAL("))),
        fmt::arg("evaluator", evaluator_text(lowered)), fmt::arg("row", kernels::row_alignment),
        fmt::arg("block", run_time_block_size), fmt::arg("name", name_of(kernel)));
}

}  // namespace springtide
