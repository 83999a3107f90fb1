# Runs many variants of a scene at once.
add_library(springtide_studies_sweep ensemble.cpp probe_history.cpp sweep.cpp)
target_link_libraries(springtide_studies_sweep
    PUBLIC springtide_io_run springtide_solvers
    PRIVATE springtide_compute_batch springtide_io_text springtide_model_diagnostics springtide_step_probes)
