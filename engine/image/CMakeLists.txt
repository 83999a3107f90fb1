find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)

# Images, their files and the requests for passes, which the network's library builds on.
add_library(springtide_image
    colour_maps.cpp image.cpp  pass_definition.cpp pass_request.cpp
    ../io/image_file.cpp ../io/image_format.cpp ../io/image_frames.cpp ../io/image_hdf5.cpp ../io/image_jpeg.cpp
    ../io/image_png.cpp ../io/image_weights.cpp)
target_link_libraries(springtide_image PUBLIC springtide_io PRIVATE JPEG::JPEG PNG::PNG)

add_subdirectory(network)

# The passes and their chain, which the renderer builds on.
add_library(springtide_passes
    filter_passes.cpp frame_stream.cpp pass.cpp pixel_passes.cpp reference.cpp)
target_link_libraries(springtide_passes PUBLIC springtide_image springtide_network springtide_passes_kernels)

add_subdirectory(render)
