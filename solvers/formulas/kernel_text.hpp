// The source of a GPU's kernel for an expression. It is made of fixed text, the names of operations
// and the numbers of registers: nothing that a scene's author wrote can reach a compiler.
#pragma once

#include "engine/compute/device.hpp"
#include "solvers/formulas/lowering.hpp"

namespace springtide {

enum class FormulaKernel { push_points, pull_links };

const char* name_of(FormulaKernel kernel);

// For CUDA or OpenCL.
std::string kernel_text(const Lowered& lowered, FormulaKernel kernel, Backend backend,
                        Precision precision);

}  // namespace springtide
