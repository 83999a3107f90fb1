# The surfaces with which solids touch.
add_library(springtide_model_contact contact_geometry.cpp contact_shapes.cpp soft_surfaces.cpp)
target_link_libraries(springtide_model_contact PUBLIC springtide_model PRIVATE springtide_model_solids)
