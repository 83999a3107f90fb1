# The image passes, and chains of them.
add_library(springtide_image_passes
    chain.cpp filter_passes.cpp frame_stream.cpp pixel_passes.cpp reference.cpp)
target_link_libraries(springtide_image_passes
    PUBLIC springtide_image springtide_passes_kernels
    PRIVATE springtide_image_cnn)
