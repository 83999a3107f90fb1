add_executable(springtide main.cpp)
target_link_libraries(springtide PRIVATE springtide_commands)
set_target_properties(springtide PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Without the viewer, `view` says that it was left out.
if(TARGET springtide_viewer)
    target_link_libraries(springtide PRIVATE springtide_viewer)
    target_compile_definitions(springtide PRIVATE SPRINGTIDE_WITH_VIEWER)
endif()
