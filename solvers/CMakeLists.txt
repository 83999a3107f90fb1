add_library(springtide_reference
    reference/contact_equations.cpp reference/elastic_equations.cpp reference/reference_solver.cpp
    reference/sph_equations.cpp)
target_link_libraries(springtide_reference PUBLIC springtide_model)

add_library(springtide_solvers
    device_solver.cpp simulation.cpp
    ab/comparison.cpp ab/report.cpp ab/size_sweep.cpp ab/study.cpp
    contact/body_contact.cpp contact/surfaces.cpp contact/wall_contact.cpp elements/element_term.cpp
    histogram/histogram.cpp sph/sph_term.cpp springs/spring_set.cpp
    validation/agreement.cpp validation/cases.cpp validation/solid_cases.cpp)
target_link_libraries(springtide_solvers PUBLIC springtide_io springtide_reference)

add_subdirectory(layout)
add_subdirectory(scoring)
