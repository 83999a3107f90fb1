# The term that moves walls and varies gravity.
add_library(springtide_solvers_motion tracks.cpp)
target_link_libraries(springtide_solvers_motion PUBLIC springtide_step)
