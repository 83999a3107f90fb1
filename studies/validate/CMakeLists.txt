# The cases with known answers, and the comparisons with the reference.
add_library(springtide_studies_validate
    agreement.cpp cases.cpp catalogue.cpp contact_cases.cpp coupled_cases.cpp experiment_cases.cpp
    fluid_cases.cpp range_case.cpp report.cpp solid_cases.cpp)
target_link_libraries(springtide_studies_validate
    PUBLIC springtide_io_scene springtide_model_diagnostics springtide_model_setup springtide_solvers
        springtide_step_probes springtide_studies_compare
    PRIVATE springtide_io_chart springtide_model_formulas springtide_solvers_reference)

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
    target_sources(springtide_studies_validate PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${scene}.cpp)
endforeach()
