add_kernel_program(render TAG Rendering SOURCE source.hpp
    CPU_PORTABLE portable.cpp CPU_TUNED tuned.cpp CUDA portable.cu)
