# springtide run: recording, checkpoints, resuming and sweeps.
add_library(springtide_commands_run recording.cpp resume.cpp run.cpp run_pictures.cpp sweep.cpp sweep_table.cpp)
target_link_libraries(springtide_commands_run
    PUBLIC springtide_commands_common
    PRIVATE springtide_io_csv springtide_studies_pictures springtide_studies_sweep)
