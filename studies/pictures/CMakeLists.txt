# Takes pictures of a running solver or of a run.
add_library(springtide_studies_pictures coarse_fluid.cpp filming.cpp live.cpp settings.cpp)
target_link_libraries(springtide_studies_pictures
    PUBLIC springtide_image_film springtide_image_render springtide_io_scene
    PRIVATE springtide_model_fluid springtide_solvers TBB::tbb)
