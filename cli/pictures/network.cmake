target_sources(springtide PRIVATE ${CMAKE_CURRENT_LIST_DIR}/bench_network.cpp)
