# Makes the library springtide_<name>_kernels, which defines `program<Tag>()` of kernels/backends/table.hpp.
#
#   TAG           a struct that names the program, declared in kernels/backends/table.hpp
#   SOURCE        a header. The .h files that it includes, in its order, are the OpenCL program.
#   CPU_PORTABLE, CPU_TUNED, CUDA   the sources that define the tag's tables. With no CUDA, NVRTC must build it.
#   ALSO_EXACT    builds the CUDA sources a second time, without fast maths
#
# The CUDA objects are the targets springtide_<name>_cuda_1 and, without fast maths, _0.
function(add_kernel_program name)
    cmake_parse_arguments(PARSE_ARGV 1 the ALSO_EXACT "TAG;SOURCE" "CPU_PORTABLE;CPU_TUNED;CUDA")
    set(root ${PROJECT_SOURCE_DIR}/kernels)
    set(library springtide_${name}_kernels)

    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${the_SOURCE})
    file(STRINGS ${the_SOURCE} shared REGEX "^#include \"kernels/[a-z0-9_/]+\\.h\"")
    list(TRANSFORM shared REPLACE "^#include \"kernels/(.*)\"" "${root}/\\1")
    embed_text(${name}_opencl.cpp springtide::kernels ${name}_opencl
        ${root}/backends/opencl/dialect.h ${root}/backends/opencl/atomics.h ${shared})

    set(widths 128)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
        list(APPEND widths 256 512)
    endif()
    set(maths "")
    if(with_cuda AND the_ALSO_EXACT)
        set(maths 0 1)
    elseif(with_cuda AND the_CUDA)
        set(maths 1)
    endif()
    list(TRANSFORM widths REPLACE ".+" "cpu_tables<${the_TAG}, \\0, \\0>()" OUTPUT_VARIABLE cpu_tables)
    # The kernels are the same source at every width. Sanitizers get the widest that this machine runs,
    # which reads furthest ahead.
    if(SPRINGTIDE_SANITIZE)
        file(READ /proc/cpuinfo processor)
        set(widths 128)
        if(processor MATCHES " avx512bw ")
            set(widths 512)
        elseif(processor MATCHES " avx2 ")
            set(widths 256)
        endif()
        list(TRANSFORM cpu_tables REPLACE "[0-9]+, [0-9]+>" "${widths}, ${widths}>")
    endif()
    list(TRANSFORM maths REPLACE "^0$" "false" OUTPUT_VARIABLE cuda_tables)
    list(TRANSFORM cuda_tables REPLACE "^1$" "true")
    list(TRANSFORM cuda_tables REPLACE ".+" "cuda_tables<${the_TAG}, \\0>()")
    list(JOIN cpu_tables ", " cpu_tables)
    list(JOIN cuda_tables ", " cuda_tables)
    configure_file(${root}/backends/program.cpp.in ${name}_program.cpp @ONLY)

    add_library(${library}
        ${CMAKE_CURRENT_BINARY_DIR}/${name}_opencl.cpp ${CMAKE_CURRENT_BINARY_DIR}/${name}_program.cpp)
    target_link_libraries(${library} PUBLIC springtide_kernels)

    # The CPU kernels, once for each instruction set.
    set(flags_128 "")
    set(flags_256 -mavx2 -mfma -mcx16)
    set(flags_512 ${flags_256} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
    # Sums vectorise only if they may be reordered. The checks for NaN are in the portable kernels,
    # which keep IEEE semantics.
    set(flags_portable -fno-math-errno -fno-trapping-math)
    set(flags_tuned -ffast-math)
    foreach(bits IN LISTS widths)
        foreach(kind portable tuned)
            set(part springtide_${name}_${kind}_${bits})
            string(TOUPPER ${kind} keyword)
            if(NOT the_CPU_${keyword})
                continue()
            endif()
            add_library(${part} OBJECT ${the_CPU_${keyword}})
            target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR})
            target_compile_definitions(${part} PRIVATE SPRINGTIDE_TARGET=${kind}_${bits} SPRINGTIDE_VECTOR_BITS=${bits})
            # Packing a Vec3's components into vectors only stalls the loads that follow.
            target_compile_options(${part} PRIVATE ${kernel_optimisation} -ffp-contract=fast -fno-tree-slp-vectorize ${flags_${bits}} ${flags_${kind}})
            target_sources(${library} PRIVATE $<TARGET_OBJECTS:${part}>)
        endforeach()
    endforeach()

    foreach(fast IN LISTS maths)
        set(part springtide_${name}_cuda_${fast})
        add_library(${part} OBJECT ${the_CUDA})
        target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR})
        set_target_properties(${part} PROPERTIES UNITY_BUILD OFF)  # Each is long, so they share the cores.
        target_compile_definitions(${part} PRIVATE SPRINGTIDE_TARGET=cuda_${fast} FAST_MATHS=${fast})
        if(fast)
            target_compile_options(${part} PRIVATE --ftz=true --prec-div=false --prec-sqrt=false)
        endif()
        target_sources(${library} PRIVATE $<TARGET_OBJECTS:${part}>)
    endforeach()
endfunction()
