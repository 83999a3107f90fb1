target_sources(springtide PRIVATE
    pictures/render.cpp pictures/render_options.cpp pictures/bench_render.cpp
    ${PROJECT_SOURCE_DIR}/benchmarks/render_benchmark.cpp)
target_link_libraries(springtide PRIVATE springtide_pictures)
