add_library(springtide_reference
    reference/borrowing_equations.cpp reference/boundary_points.cpp reference/cell_equations.cpp
    reference/contact_equations.cpp reference/density_equations.cpp
    reference/elastic_equations.cpp reference/film_equations.cpp reference/neighbourhood.cpp
    reference/reference_rates.cpp reference/reference_solver.cpp reference/sph_equations.cpp
    reference/shape_contact_equations.cpp reference/shape_distances.cpp reference/solid_equations.cpp
    reference/wall_equations.cpp)
target_link_libraries(springtide_reference PUBLIC springtide_model)

add_library(springtide_solvers
    device_memory.cpp device_solver.cpp simulation.cpp
    ab/comparison.cpp ab/degrees.cpp ab/report.cpp ab/size_sweep.cpp ab/study.cpp
    contact/body_contact.cpp contact/shape_contact.cpp elements/element_term.cpp
    elements/element_sets.cpp elements/patches.cpp
    histogram/histogram.cpp motion/tracks.cpp rigid/rigid_term.cpp
    sph/borrowed_mass.cpp sph/boundary.cpp sph/flow_term.cpp sph/passes.cpp sph/sph_term.cpp springs/spring_set.cpp
    validation/agreement.cpp validation/cases.cpp validation/contact_cases.cpp validation/coupled_cases.cpp
    validation/experiment_cases.cpp validation/fluid_cases.cpp validation/range_case.cpp validation/solid_cases.cpp)
target_link_libraries(springtide_solvers PUBLIC springtide_io springtide_reference springtide_sph_kernels)

# `validate` runs these scenes, wherever the program is.
foreach(path floating_box oil_on_water plate_under_water submerged_ball wave_flume
        cases/air_on_water cases/buoyant_cloth cases/ceiling cases/cork_on_floor cases/floor_inlet cases/foam_raft
        cases/free_rotor cases/gauge_over_blocks cases/gauge_under_raft cases/honey_spin cases/honey_thread
        cases/load_on_seawall cases/nozzle cases/pipe_pressure_drop cases/poured_water cases/probe_on_moving_wall
        cases/siphon cases/slosh_volume cases/syringe cases/thin_wall cases/viscous_wave
        cases/ball_on_shelf cases/ball_on_slope cases/ball_through_sheet cases/crossed_strips cases/dropped_lattice
        cases/steel_beam
        experiments/dam_break_on_wall experiments/moving_square experiments/rising_bubble experiments/sloshing_impact
        experiments/sphere_decay)
    get_filename_component(scene ${path} NAME)
    embed_text(${scene}.cpp springtide::shipped ${scene} ${PROJECT_SOURCE_DIR}/scenes/${path}.toml)
    target_sources(springtide_solvers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${scene}.cpp)
endforeach()

add_subdirectory(formulas)
add_subdirectory(layout)
add_subdirectory(pictures)
add_subdirectory(scoring)
add_subdirectory(variants)
add_subdirectory(fit)
