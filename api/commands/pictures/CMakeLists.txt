# springtide post, render and view.
add_library(springtide_commands_pictures post.cpp render.cpp view.cpp)
target_link_libraries(springtide_commands_pictures
    PUBLIC springtide_commands_common
    PRIVATE springtide_image_cnn springtide_studies_pictures)
