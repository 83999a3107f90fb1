# The force terms of springs.
add_library(springtide_solvers_springs renumbering.cpp spring_set.cpp)
target_link_libraries(springtide_solvers_springs PUBLIC springtide_model_solids springtide_step)
