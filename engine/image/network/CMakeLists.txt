find_package(ZLIB REQUIRED)

add_library(springtide_network
    layers.cpp layers_file.cpp network_pass.cpp packing.cpp reference.cpp steps.cpp)
target_link_libraries(springtide_network
    PUBLIC springtide_image PRIVATE springtide_network_kernels nlohmann_json::nlohmann_json ZLIB::ZLIB)
