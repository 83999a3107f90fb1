add_kernel_program(cnn TAG Cnn SOURCE source.hpp
    CPU_PORTABLE cpu/portable.cpp CPU_TUNED cpu/tuned.cpp CUDA cuda/kernels.cu)

# A pixel must be rounded alike wherever in a tile it lies, so sums keep their order.
set_source_files_properties(cpu/tuned.cpp PROPERTIES COMPILE_OPTIONS -fno-associative-math)

if(with_cuda)
    use_hopper_instructions(springtide_cnn_cuda_1)
endif()
