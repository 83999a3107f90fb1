# Images and the requests for passes, which the network's library builds on.
add_library(springtide_image image.cpp image_format.cpp pass_request.cpp)
target_link_libraries(springtide_image PUBLIC springtide_io)

add_subdirectory(network)

# The passes, their chain and image files, which the renderer builds on.
add_library(springtide_passes INTERFACE)
target_link_libraries(springtide_passes INTERFACE springtide_image)

add_subdirectory(render)
