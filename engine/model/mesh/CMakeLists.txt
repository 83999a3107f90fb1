find_package(assimp 5 REQUIRED)

target_sources(springtide_model PRIVATE
    cloth_pattern.cpp distance_field.cpp facet_tree.cpp holes.cpp lattice.cpp lining.cpp
    mesh_region.cpp orientation.cpp repair.cpp surface.cpp)
target_link_libraries(springtide_model PRIVATE TBB::tbb)

target_sources(springtide_io PRIVATE
    ${PROJECT_SOURCE_DIR}/engine/io/mesh_file.cpp ${PROJECT_SOURCE_DIR}/engine/io/mesh_ply.cpp
    ${PROJECT_SOURCE_DIR}/engine/io/mesh_text.cpp)
target_link_libraries(springtide_io PRIVATE assimp::assimp)
