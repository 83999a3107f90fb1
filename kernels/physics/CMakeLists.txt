add_kernel_program(physics TAG Physics SOURCE source.hpp ALSO_EXACT
    CPU_PORTABLE cpu_portable.cpp CPU_TUNED cpu_tuned.cpp CUDA cuda_portable.cu cuda_tuned.cu)
