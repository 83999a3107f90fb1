# Devices, buffers, typed launches, the scan and the sort. Each back end has a folder, and run_time/
# compiles kernels while the program runs.
add_library(springtide_compute
    backends.cpp device.cpp radix_sort.cpp timing.cpp cpu/cpu_device.cpp cpu/thread_pool.cpp
    run_time/nvrtc.cpp run_time/run_time_kernels.cpp)
target_link_libraries(springtide_compute
    PUBLIC springtide_base springtide_physics_kernels springtide_sorting_kernels
    PRIVATE fmt::fmt TBB::tbb ${CMAKE_DL_LIBS})
target_compile_definitions(springtide_compute PRIVATE
    SPRINGTIDE_WITH_CUDA=$<BOOL:${with_cuda}> SPRINGTIDE_WITH_OPENCL=$<BOOL:${with_opencl}>)
if(with_cuda)
    target_sources(springtide_compute PRIVATE
        cuda/cuda_device.cpp cuda/graph_capture.cpp cuda/cub.cu cuda/transfers.cu)
    target_link_libraries(springtide_compute PRIVATE CUDA::cudart_static)
endif()
if(with_opencl)
    target_sources(springtide_compute PRIVATE opencl/opencl_device.cpp opencl/row_source.cpp)
    target_compile_definitions(springtide_compute PRIVATE CL_TARGET_OPENCL_VERSION=120)
    target_link_libraries(springtide_compute PRIVATE OpenCL::OpenCL)
endif()

add_subdirectory(batch)
