set(io ${PROJECT_SOURCE_DIR}/engine/io)
add_library(springtide_layout
    coarsening.cpp far_field.cpp forces.cpp layout.cpp level.cpp packing.cpp placement.cpp
    relaxation.cpp sketch.cpp
    ${io}/graph_edge_list.cpp ${io}/graph_file.cpp ${io}/graph_matrix_market.cpp ${io}/graph_table.cpp
    ${io}/drawing_file.cpp ${io}/drawing_svg.cpp)
target_link_libraries(springtide_layout PUBLIC springtide_solvers)
