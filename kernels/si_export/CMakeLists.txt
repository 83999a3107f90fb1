add_kernel_program(si_export TAG "struct SiExport" SOURCE source.hpp
    CPU_PORTABLE portable.cpp CPU_TUNED tuned.cpp CUDA portable.cu)
