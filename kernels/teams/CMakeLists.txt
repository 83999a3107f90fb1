add_kernel_program(teams TAG "struct Teams" SOURCE source.hpp CPU_TUNED cpu.cpp CUDA cuda.cu)
