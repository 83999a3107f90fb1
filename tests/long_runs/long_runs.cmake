target_sources(springtide_tests PRIVATE long_runs/growing_file_test.cpp)

# The program's tests preload this, and find it beside the program.
add_library(springtide_faults MODULE long_runs/faults.cpp)
target_link_libraries(springtide_faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(springtide_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
