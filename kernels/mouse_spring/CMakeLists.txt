add_kernel_program(mouse_spring TAG "struct Dragging" SOURCE source.hpp
    CPU_PORTABLE portable.cpp CPU_TUNED tuned.cpp CUDA portable.cu)
