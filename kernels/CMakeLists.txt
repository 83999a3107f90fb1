add_library(springtide_kernels cpu/scratch.cpp rows.cpp)
target_include_directories(springtide_kernels PUBLIC ${PROJECT_SOURCE_DIR})

add_kernel_program(physics TAG Physics SOURCE source.hpp ALSO_EXACT
    CPU_PORTABLE cpu/portable.cpp CPU_TUNED cpu/tuned.cpp CUDA cuda/portable.cu cuda/tuned.cu)

add_subdirectory(expressions)
add_subdirectory(passes)
add_subdirectory(network)
add_subdirectory(render)
add_subdirectory(teams)

# Tracking the scope of each temporary in cpu/lane_laws.hpp would make these five times as slow to compile.
foreach(bits 128 256 512)
    if(SPRINGTIDE_SANITIZE AND TARGET springtide_physics_tuned_${bits})
        target_compile_options(springtide_physics_tuned_${bits} PRIVATE -fno-sanitize-address-use-after-scope)
    endif()
endforeach()
