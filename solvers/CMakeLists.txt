# Joins a scene's force terms into a solver on a device, or hands the scene to the reference.
add_library(springtide_solvers device_memory.cpp device_solver.cpp gpu_turn.cpp shared_solver.cpp simulation.cpp)
target_link_libraries(springtide_solvers
    PUBLIC springtide_solvers_springs
    PRIVATE springtide_model_diagnostics springtide_solvers_contact springtide_solvers_elements springtide_solvers_formulas
        springtide_solvers_machines springtide_solvers_reference springtide_solvers_sph)

add_subdirectory(contact)
add_subdirectory(elements)
add_subdirectory(formulas)
add_subdirectory(machines)
add_subdirectory(motion)
add_subdirectory(reference)
add_subdirectory(rigid)
add_subdirectory(sph)
add_subdirectory(springs)
