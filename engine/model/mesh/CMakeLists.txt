target_sources(springtide_model PRIVATE
    cloth_pattern.cpp distance_field.cpp facet_tree.cpp holes.cpp lattice.cpp lining.cpp
    mesh_region.cpp orientation.cpp oriented_box.cpp repair.cpp surface.cpp)
target_link_libraries(springtide_model PRIVATE TBB::tbb)
