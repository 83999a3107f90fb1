# The OpenCL program is the dialect and then the files that source.hpp includes, in its order.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS source.hpp)
file(STRINGS source.hpp shared REGEX "^#include \"kernels/[a-z_/]+\\.h\"")
list(TRANSFORM shared REPLACE "^#include \"kernels/(.*)\"" "${CMAKE_CURRENT_SOURCE_DIR}/\\1")
embed_text(opencl_source.cpp springtide::kernels opencl_source
    ${CMAKE_CURRENT_SOURCE_DIR}/opencl/dialect.h ${CMAKE_CURRENT_SOURCE_DIR}/opencl/atomics.h ${shared})

add_library(springtide_kernels cpu/scratch.cpp ${CMAKE_CURRENT_BINARY_DIR}/opencl_source.cpp)
target_include_directories(springtide_kernels PUBLIC ${PROJECT_SOURCE_DIR})

# The CPU kernels, once for each instruction set.
set(flags_128 "")
set(flags_256 -mavx2 -mfma -mcx16)
set(flags_512 ${flags_256} -mavx512f -mavx512dq -mavx512vl -mprefer-vector-width=512)
set(widths 128)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
    list(APPEND widths 256 512)
endif()
# Sums vectorise only if they may be reordered. The checks for NaN are in the portable kernels,
# which keep IEEE semantics.
set(flags_portable -fno-math-errno -fno-trapping-math)
set(flags_tuned -ffast-math)
# Packing a Vec3's components into vectors only stalls the loads that follow, so that is turned off.
foreach(bits IN LISTS widths)
    foreach(kind portable tuned)
        set(part springtide_${kind}_${bits})
        add_library(${part} OBJECT cpu/${kind}.cpp)
        target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR})
        target_compile_definitions(${part} PRIVATE SPRINGTIDE_TARGET=${kind}_${bits} SPRINGTIDE_VECTOR_BITS=${bits})
        target_compile_options(${part} PRIVATE -O3 -ffp-contract=fast -fno-tree-slp-vectorize ${flags_${bits}} ${flags_${kind}})
        target_sources(springtide_kernels PRIVATE $<TARGET_OBJECTS:${part}>)
    endforeach()
endforeach()

# The CUDA kernels, with fast maths and without.
if(with_cuda)
    foreach(fast 0 1)
        set(part springtide_cuda_${fast})
        add_library(${part} OBJECT cuda/portable.cu cuda/tuned.cu)
        target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR})
        target_compile_definitions(${part} PRIVATE SPRINGTIDE_TARGET=cuda_${fast} FAST_MATHS=${fast})
        target_sources(springtide_kernels PRIVATE $<TARGET_OBJECTS:${part}>)
    endforeach()
    target_compile_options(springtide_cuda_1 PRIVATE --ftz=true --prec-div=false --prec-sqrt=false)
endif()
