add_library(springtide_kernels cpu/scratch.cpp rows.cpp)
target_include_directories(springtide_kernels PUBLIC ${PROJECT_SOURCE_DIR})

add_kernel_program(physics TAG Physics SOURCE source.hpp ALSO_EXACT
    CPU_PORTABLE cpu/portable.cpp CPU_TUNED cpu/tuned.cpp CUDA cuda/portable.cu cuda/tuned.cu)

add_subdirectory(expressions)
add_subdirectory(passes)
add_subdirectory(network)
add_subdirectory(render)
add_subdirectory(sph)
