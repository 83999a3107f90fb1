add_kernel_program(expression TAG "struct Expressions" SOURCE source.hpp
    CPU_PORTABLE cpu.cpp CPU_TUNED tuned.cpp)

# NVRTC is given the dialect, and then the OpenCL program's text from the end of its own dialect.
embed_text(cuda_dialect.cpp springtide::kernels cuda_dialect ${PROJECT_SOURCE_DIR}/kernels/backends/cuda/dialect.cuh)
target_sources(springtide_expression_kernels PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cuda_dialect.cpp)
