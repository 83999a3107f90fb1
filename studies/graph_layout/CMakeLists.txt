# Force-directed drawing of graphs.
add_library(springtide_studies_graph_layout
    coarsening.cpp far_field.cpp forces.cpp layout.cpp level.cpp packing.cpp placement.cpp relaxation.cpp
    sketch.cpp)
target_link_libraries(springtide_studies_graph_layout PUBLIC springtide_io_graph springtide_solvers)
