add_kernel_program(hand TAG "struct Handling" SOURCE source.hpp
    CPU_PORTABLE portable.cpp CPU_TUNED tuned.cpp CUDA portable.cu)
