# What every program of kernels needs of the host.
add_library(springtide_kernels batch_rows.cpp scratch.cpp)
target_include_directories(springtide_kernels PUBLIC ${PROJECT_SOURCE_DIR})
