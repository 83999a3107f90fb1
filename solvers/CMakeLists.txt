add_library(springtide_reference
    reference/boundary_points.cpp reference/contact_equations.cpp reference/density_equations.cpp
    reference/elastic_equations.cpp reference/film_equations.cpp reference/neighbourhood.cpp
    reference/reference_rates.cpp reference/reference_solver.cpp reference/sph_equations.cpp
    reference/wall_equations.cpp)
target_link_libraries(springtide_reference PUBLIC springtide_model)

add_library(springtide_solvers
    device_memory.cpp device_solver.cpp simulation.cpp
    ab/comparison.cpp ab/degrees.cpp ab/report.cpp ab/size_sweep.cpp ab/study.cpp
    contact/body_contact.cpp contact/surfaces.cpp contact/wall_contact.cpp elements/element_term.cpp
    elements/element_sets.cpp
    histogram/histogram.cpp motion/tracks.cpp rigid/rigid_term.cpp
    sph/boundary.cpp sph/flow_term.cpp sph/passes.cpp sph/sph_term.cpp springs/spring_set.cpp
    validation/agreement.cpp validation/cases.cpp validation/coupled_cases.cpp validation/solid_cases.cpp)
target_link_libraries(springtide_solvers PUBLIC springtide_io springtide_reference springtide_sph_kernels)

# `validate` runs these scenes, wherever the program is.
foreach(scene floating_box oil_on_water plate_under_water submerged_ball wave_flume)
    embed_text(${scene}.cpp springtide::shipped ${scene} ${PROJECT_SOURCE_DIR}/scenes/${scene}.toml)
    target_sources(springtide_solvers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${scene}.cpp)
endforeach()

add_subdirectory(formulas)
add_subdirectory(layout)
add_subdirectory(pictures)
add_subdirectory(scoring)
add_subdirectory(variants)
add_subdirectory(fit)
