# The grid, the particle store, the clock and the integrator. It knows no force law.
add_library(springtide_step
    accumulate.cpp accumulator.cpp contact_constants.cpp gauges.cpp grid_layout.cpp halo.cpp link_rows.cpp
    mailbox.cpp particle_store.cpp peer_memory.cpp readout.cpp saved_store.cpp slabs.cpp solid_exchange.cpp solid_share.cpp
    stages.cpp stepper.cpp)
target_link_libraries(springtide_step
    PUBLIC springtide_compute springtide_halo_kernels springtide_model springtide_model_contact
    PRIVATE springtide_model_defaults springtide_model_diagnostics springtide_model_fluid)

add_subdirectory(probes)
