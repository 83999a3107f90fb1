# The convolutional network that upscales and denoises.
add_library(springtide_image_cnn
    layers.cpp layers_file.cpp network_pass.cpp packing.cpp reference.cpp steps.cpp)
target_link_libraries(springtide_image_cnn
    PUBLIC springtide_cnn_kernels springtide_image
    PRIVATE springtide_io_file springtide_io_text ZLIB::ZLIB nlohmann_json::nlohmann_json)
