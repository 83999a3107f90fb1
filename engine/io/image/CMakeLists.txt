# Reads and writes images.
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
add_library(springtide_io_image
    image_file.cpp image_format.cpp image_frames.cpp image_hdf5.cpp image_jpeg.cpp image_png.cpp
    image_weights.cpp)
target_link_libraries(springtide_io_image
    PUBLIC Threads::Threads
    PRIVATE springtide_io_hdf5 springtide_io_text JPEG::JPEG PNG::PNG ZLIB::ZLIB fmt::fmt)
