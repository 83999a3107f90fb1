add_library(springtide_reference reference/reference_solver.cpp reference/sph_equations.cpp)
target_link_libraries(springtide_reference PUBLIC springtide_model)

add_library(springtide_solvers simulation.cpp springs/spring_set.cpp sph/sph_term.cpp validation/agreement.cpp validation/cases.cpp)
target_link_libraries(springtide_solvers PUBLIC springtide_io springtide_reference)

add_subdirectory(layout)
