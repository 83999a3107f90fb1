# The shapes of a scene, and the points that fill or line them.
add_library(springtide_geometry
    boundary_sampling.cpp bounds_tree.cpp cloth_pattern.cpp lattice.cpp mesh_region.cpp region.cpp
    region_cells.cpp)
target_link_libraries(springtide_geometry PUBLIC springtide_base springtide_geometry_mesh PRIVATE fmt::fmt)

add_subdirectory(mesh)
