# Run files and checkpoints, and the loop that records a run.
add_library(springtide_io_run
    checkpoint.cpp recorder.cpp run_claim.cpp run_columns.cpp run_file.cpp run_objects.cpp run_repair.cpp
    run_series.cpp run_summary.cpp vtk_frames.cpp)
target_link_libraries(springtide_io_run
    PUBLIC springtide_io_hdf5 fmt::fmt
    PRIVATE springtide_io_scene springtide_model_diagnostics springtide_step_probes)
