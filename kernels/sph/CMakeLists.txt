add_kernel_program(sph TAG Sph SOURCE program.hpp ALSO_EXACT
    CPU_PORTABLE cpu_portable.cpp CPU_TUNED cpu_tuned.cpp CUDA cuda_portable.cu cuda_tuned.cu)

# Tracking the scope of each temporary in lane_laws.hpp would make these five times as slow to compile.
foreach(bits 128 256 512)
    if(SPRINGTIDE_SANITIZE AND TARGET springtide_sph_tuned_${bits})
        target_compile_options(springtide_sph_tuned_${bits} PRIVATE -fno-sanitize-address-use-after-scope)
    endif()
endforeach()
