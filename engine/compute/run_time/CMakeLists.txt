target_sources(springtide_compute PRIVATE nvrtc.cpp run_time_kernels.cpp)
target_link_libraries(springtide_compute PRIVATE ${CMAKE_DL_LIBS})
