# Fits the parameters of a scene.
find_package(NLopt CONFIG REQUIRED)
add_library(springtide_studies_fit
    cma_es.cpp figures.cpp fit_file.cpp fitter.cpp goals.cpp journal.cpp lbfgs.cpp misfit.cpp problem.cpp)
target_link_libraries(springtide_studies_fit
    PUBLIC springtide_studies_compare springtide_studies_sweep
    PRIVATE springtide_io_scene springtide_model_setup NLopt::nlopt)
# The time goes to the simulations, and this compiles much sooner.
target_compile_options(springtide_studies_fit PRIVATE $<$<CONFIG:Release>:${light_optimisation}>)
