# The force terms of a scene's expressions.
add_library(springtide_solvers_formulas formula_terms.cpp kernel_text.cpp lowering.cpp)
target_link_libraries(springtide_solvers_formulas
    PUBLIC springtide_expression_kernels springtide_model_formulas springtide_step)
