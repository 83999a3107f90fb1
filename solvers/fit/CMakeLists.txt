find_package(NLopt CONFIG REQUIRED)
add_library(springtide_fit
    cma_es.cpp figures.cpp fit_file.cpp fitter.cpp goals.cpp journal.cpp lbfgs.cpp misfit.cpp
    problem.cpp)
target_link_libraries(springtide_fit
    PUBLIC springtide_variants PRIVATE NLopt::nlopt tomlplusplus::tomlplusplus)
# The time goes to the simulations, and this compiles much sooner.
target_compile_options(springtide_fit PRIVATE $<$<CONFIG:Release>:-O1>)
