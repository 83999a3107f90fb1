# Writes pictures as numbered files or as a film.
add_library(springtide_image_film ffmpeg.cpp film_encoder.cpp picture_output.cpp)
target_link_libraries(springtide_image_film
    PUBLIC springtide_io_image
    PRIVATE springtide_compute springtide_io_file springtide_io_text)
