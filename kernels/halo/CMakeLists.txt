add_kernel_program(halo TAG "struct Halos" SOURCE source.hpp
    CPU_PORTABLE portable.cpp CPU_TUNED tuned.cpp CUDA portable.cu)
