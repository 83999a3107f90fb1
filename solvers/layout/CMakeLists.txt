add_library(springtide_layout
    coarsening.cpp far_field.cpp forces.cpp layout.cpp level.cpp packing.cpp placement.cpp
    relaxation.cpp sketch.cpp)
target_link_libraries(springtide_layout PUBLIC springtide_solvers)
