# Reads graphs, and writes their drawings.
add_library(springtide_io_graph
    drawing_file.cpp drawing_svg.cpp edge_list_layout.cpp graph_edge_list.cpp graph_file.cpp
    graph_matrix_market.cpp)
target_link_libraries(springtide_io_graph
    PUBLIC Eigen3::Eigen
    PRIVATE springtide_io_hdf5 springtide_io_text springtide_reader_libraries fmt::fmt)
