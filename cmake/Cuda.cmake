# Enables CUDA if it is wanted and there, chooses the architectures, and sets `with_cuda`.
set(with_cuda OFF)
if(NOT SPRINGTIDE_CUDA)
    return()
endif()

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
    return()
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
if(nvcc_banner MATCHES "release (9|10|11)\\.")
    message(WARNING "The CUDA back end needs CUDA 12 or later; building without it.")
    return()
endif()

# CMAKE_CUDA_ARCHITECTURES, if given, has the last word.
if(CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
    enable_language(CUDA)
elseif(SPRINGTIDE_CUDA_NATIVE)
    set(CMAKE_CUDA_ARCHITECTURES native)
    enable_language(CUDA)
else()
    # Machine code for each common architecture that this nvcc knows, and PTX for any other.
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
    foreach(architecture 70 75 80 86 89 90 100 120)
        if(known MATCHES "sm_${architecture}[^0-9]")
            list(APPEND CMAKE_CUDA_ARCHITECTURES ${architecture}-real)
        endif()
    endforeach()
    enable_language(CUDA)
endif()

find_package(CUDAToolkit REQUIRED)
# Debian 12's CMake is just too old to know C++20 for CUDA, and the kernels need no more than this.
set(CMAKE_CUDA_STANDARD 17)
set(with_cuda ON)

# Builds a target's machine code for compute capability 9.0 as sm_90a, which adds wgmma and runs on
# the same GPUs. PTX stays plain, since newer GPUs must be able to compile it.
function(use_hopper_instructions target)
    set(architectures ${CMAKE_CUDA_ARCHITECTURES})
    if(architectures MATCHES "^(native|all|all-major)$")
        string(TOUPPER ${architectures} keyword)
        string(REPLACE "-" "_" keyword ${keyword})
        set(architectures ${CMAKE_CUDA_ARCHITECTURES_${keyword}})
    endif()
    if(NOT "90" IN_LIST architectures AND NOT "90-real" IN_LIST architectures)
        return()
    endif()
    list(TRANSFORM architectures REPLACE "^90-real$" "90a-real")
    list(TRANSFORM architectures REPLACE "^90$" "90a-real;90-virtual")
    list(REMOVE_DUPLICATES architectures)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${architectures}")
endfunction()
