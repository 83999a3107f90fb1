add_library(springtide_render
    camera.cpp ffmpeg.cpp film_encoder.cpp legend.cpp liquid.cpp palette.cpp picture_output.cpp point_set.cpp
    renderer.cpp replay.cpp scenery.cpp scenery_file.cpp shape_triangles.cpp sphere_grid.cpp
    stroke_font.cpp studio.cpp surface_tree.cpp)
target_link_libraries(springtide_render PUBLIC springtide_passes springtide_render_kernels)
# Each of these would spend most of its time on the same headers.
set_target_properties(springtide_render PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
set_source_files_properties(shape_triangles.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
