# The term that moves rigid bodies.
add_library(springtide_solvers_rigid rigid_term.cpp)
target_link_libraries(springtide_solvers_rigid PUBLIC springtide_step)
