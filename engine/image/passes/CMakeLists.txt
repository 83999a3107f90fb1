# The image passes, and chains of them.
add_library(springtide_image_passes
    chain.cpp copy_bandwidth.cpp filter_passes.cpp frame_stream.cpp multigrid.cpp multigrid_levels.cpp
    pixel_passes.cpp poisson_pass.cpp poisson_reference.cpp reference.cpp wavelet_pass.cpp)
# Eigen's sparse solver takes long to compile, so it is rebuilt only when its own file changes.
set_source_files_properties(poisson_reference.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(springtide_image_passes
    PUBLIC springtide_image springtide_passes_kernels
    PRIVATE springtide_image_cnn springtide_poisson_kernels)
