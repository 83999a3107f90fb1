# A scene as particles, its saved state, and the interface of a solver. It knows no device.
add_library(springtide_model
    distance_field.cpp domain.cpp model.cpp numerics.cpp saved_state.cpp shared_rows.cpp wall_solid.cpp)
target_link_libraries(springtide_model PUBLIC springtide_scene PRIVATE fmt::fmt)

add_subdirectory(contact)
add_subdirectory(defaults)
add_subdirectory(diagnostics)
add_subdirectory(fluid)
add_subdirectory(formulas)
add_subdirectory(machines)
add_subdirectory(setup)
add_subdirectory(solids)
