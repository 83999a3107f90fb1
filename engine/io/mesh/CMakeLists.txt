# Reads STL, OBJ and PLY files.
add_library(springtide_io_mesh mesh_faces.cpp mesh_file.cpp mesh_ply.cpp mesh_text.cpp)
target_link_libraries(springtide_io_mesh
    PUBLIC springtide_geometry_mesh
    PRIVATE springtide_io_file springtide_io_text springtide_reader_libraries fmt::fmt)
