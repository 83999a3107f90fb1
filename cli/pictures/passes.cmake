target_sources(springtide PRIVATE
    ${CMAKE_CURRENT_LIST_DIR}/bench_passes.cpp ${CMAKE_CURRENT_LIST_DIR}/post.cpp)
