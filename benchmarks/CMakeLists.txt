embed_text(kleefsman_scene.cpp springtide kleefsman_scene ${PROJECT_SOURCE_DIR}/scenes/kleefsman.toml)
add_library(springtide_benchmarks
    batch_benchmark.cpp launch.cpp network_benchmark.cpp pass_benchmark.cpp render_benchmark.cpp run_benchmark.cpp
    scenes.cpp sort_benchmark.cpp spring_benchmark.cpp step_benchmark.cpp surface_benchmark.cpp
    ${CMAKE_CURRENT_BINARY_DIR}/kleefsman_scene.cpp)
foreach(scene coupled soft_body stiff_beam stiff_cloth stiff_plate still_water)
    embed_text(${scene}.cpp springtide ${scene}_text ${CMAKE_CURRENT_SOURCE_DIR}/scenes/${scene}.toml)
    target_sources(springtide_benchmarks PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${scene}.cpp)
endforeach()
foreach(scene dam_break_on_wall rising_bubble)
    embed_text(${scene}.cpp springtide ${scene}_text ${PROJECT_SOURCE_DIR}/scenes/experiments/${scene}.toml)
    target_sources(springtide_benchmarks PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${scene}.cpp)
endforeach()
target_link_libraries(springtide_benchmarks
    PUBLIC springtide_image_cnn springtide_image_passes springtide_studies_ab
    PRIVATE springtide_meshing springtide_studies_pictures springtide_studies_sweep)
